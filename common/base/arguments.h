// Splits a command line into options and plain words. Commands and searches each declare their
// options in a table, from which the help is printed too.
#pragma once

#include "common/base/error.h"

typedef struct {
    const char *name;  // The name has no dashes in front.
    const char *value; // The help shows this for the value. It is NULL for a switch.
    const char *help;
} Option;

enum { ARGUMENTS_MAX_OPTIONS = 48 };

typedef struct {
    const Option *known[ARGUMENTS_MAX_OPTIONS];
    const char *given[ARGUMENTS_MAX_OPTIONS]; // This is NULL if absent, and "" for a switch.
    size_t known_count;
    const char **words;
    size_t word_count;
} Arguments;

// Adds a table of options, which ends with a NULL name, to those that may be given. `arguments`
// starts out zeroed.
void arguments_allow(Arguments *arguments, const Option *options);

// Reads argv[1] onward, and refuses unknown, shortened and repeated options. It is not thread-safe.
bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error);

const char *arguments_get(const Arguments *arguments, const char *name, const char *fallback);
bool arguments_has(const Arguments *arguments, const char *name);

typedef struct {
    const char *what; // An error says that the value must be this, so it states the range.
    double least, most;
    const char *suffix; // This may follow the number, as "%" does. It may be NULL.
} Quantity;

// These two leave `*value` alone if the option is absent.
bool arguments_real(const Arguments *arguments, const char *name, Quantity quantity, double *value,
                    Error *error);
bool arguments_seconds(const Arguments *arguments, const char *name, double *value, Error *error);

void arguments_clear(Arguments *arguments);

// Returns the value of an environment variable, or NULL if it is unset or empty.
const char *environment_value(const char *name);
