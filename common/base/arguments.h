// A command line split into options and plain words.
#pragma once

#include "common/base/error.h"

typedef struct {
    const char *name;  // without the dashes
    const char *value; // what it takes, as the help shows it; NULL for a switch
    const char *help;
} Option;

enum { ARGUMENTS_MAX_OPTIONS = 48 };

typedef struct {
    const Option *known[ARGUMENTS_MAX_OPTIONS];
    const char *given[ARGUMENTS_MAX_OPTIONS]; // NULL if absent, "" for a switch
    size_t known_count;
    const char **words;
    size_t word_count;
} Arguments;

// Makes a table of options, which ends with a NULL name, known to zeroed `arguments`.
void arguments_allow(Arguments *arguments, const Option *options);

// Reads argv[1] onward. Refuses unknown, shortened and repeated options. Not thread-safe.
bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error);

const char *arguments_get(const Arguments *arguments, const char *name, const char *fallback);
bool arguments_has(const Arguments *arguments, const char *name);

typedef struct {
    const char *what; // for the error, with its range
    double least, most;
    const char *suffix; // that may follow the number, or NULL
} Quantity;

// These leave `*value` alone if the option is absent.
bool arguments_real(const Arguments *arguments, const char *name, Quantity quantity, double *value,
                    Error *error);
bool arguments_seconds(const Arguments *arguments, const char *name, double *value, Error *error);

void arguments_clear(Arguments *arguments);

// Returns the value of an environment variable, or NULL if it is unset or empty.
const char *environment_value(const char *name);
