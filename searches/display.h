// The parts of a search that face people: how a job is typed on the command line, and how its work
// and findings are shown. Nothing that is judged or stored depends on them.
#pragma once

#include <stdio.h>

#include "common/base/arguments.h"
#include "searches/finding.h"

// SearchCommand.details ends with this, where a search takes a range.
#define HELP_ON_RANGES                                                                             \
    "A range A:B stops short of B, and B alone is 0:B. A number may be typed as 1000000, "         \
    "1,000,000, 1M, 1e6, 10^6 or 2^20."

typedef struct Job Job;
typedef struct Map Map; // searches/map.h defines it.

typedef struct {
    const char *usage;     // The search's arguments, as the help shows them.
    const char *summary;   // A sentence of up to 60 characters that says what the search finds.
    const char *details;   // What the search's own help page adds to that.
    const char *example;   // The arguments of a job that takes a moment.
    const Option *options; // An entry with a NULL name ends the list.

    // Turns the words after the search's name, and the options, into a spec for SearchJobs.open. It
    // is NULL in a search that reads its jobs from a file.
    json_t *(*parse)(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error);

    // Returns a sentence on a default that a spec from `parse` leaves to `open`, if that might
    // surprise, or else NULL. The function may be NULL too.
    const char *(*remark)(const json_t *spec);

    const char *const *bench_specs; // The jobs that `divvy bench` times, in JSON. NULL ends them.
} SearchCommand;

// Every search that shares work between its jobs has this option.
// clang-format off
#define OPTION_AGAIN {"again", NULL, "search again, and take over no other job's work"}
// clang-format on

// How one of a search's lists of findings is put into words.
typedef struct {
    const char *name, *noun;
    void (*print)(FILE *file, const json_t *entry); // Prints one line for the entry, or nothing.

    // Entries are identified by position, so the list is printed only when it is complete.
    bool is_positional;

    // Nearly every number goes in this list, so the dashboard shows the other lists first.
    bool is_routine;
} ListForm;

// Every member but `work_unit` may be NULL.
typedef struct {
    const char *work_unit; // What SearchJobs.work counts, as "k" or "primes".
    double (*ghz_days_per_work)(const Job *job);

    // Lays out the job's line as a grid for the dashboard. The caller frees the map.
    Map *(*map)(const Job *job, Error *error);

    // With no map of its own, a job is drawn as a strip of its rows. This names them, as "prime".
    const char *row_name;
    bool counts_rows_from_one; // People call row 0 the first.

    // A search whose findings are not factors names its lists here, ending with a NULL name, and
    // gives each finding as the columns of a table.
    const ListForm *lists;
    json_t *(*tabulate)(Point at, const char *list, const json_t *entry);
} SearchDisplay;
