// What the ledger holds by the number, apart from its coverage: its factors, the lists that name
// it, and the jobs that have it. Call these inside a transaction.
#pragma once

#include "server/ledger/ledger.h"

// factors.c

typedef struct {
    int64_t id;     // This is 0 if the finding is no prime factor that a result has brought.
    Finder finder;  // A factor that a result has brought before keeps that finder.
    bool is_repeat; // Another job lists the factor, or a list has brought it.
} EnteredFactor;

// Enters a finding under its number, if it is a prime factor.
EnteredFactor ledger_factor_enter(Ledger *ledger, const Job *job, const Finding *finding,
                                  Finder finder);
void ledger_factor_import(Ledger *ledger, int64_t series, uint64_t index, const char *factor);

// Finds the first of some numbers that has a factor, and moves `numbers->first` up to it. Returns
// its least factor as a JSON string, or NULL if there is none.
json_t *ledger_factor_next(Ledger *ledger, NumberRange *numbers);

// Adds a number's factors to a list, each with its finder. The list ascends, and has no factor
// twice.
void ledger_factors_add(Ledger *ledger, NumberRange number, json_t *list);

// Lists the first `most` offsets of a job's window for which the ledger has no factor.
json_t *ledger_offsets_without_factor(Ledger *ledger, NumberRange numbers, Window window,
                                      size_t most);

// lists.c

int64_t ledger_list_id(const Job *job); // It returns 0 if the job is not a list.
void ledger_list_add(Ledger *ledger, int64_t list, ListedNumber number);

// Returns the greatest depth in bits that the list of any job but a cancelled one gives a number.
unsigned ledger_imported_bits(Ledger *ledger, NumberRange number);

// Adds to the counts of a job's numbers at each level.
void ledger_levels_add(Ledger *ledger, int64_t job, const LevelCounts *change);

// Adds "levels" and "numbers_ended" to a job's status, if the job has levels.
void ledger_levels_report(Ledger *ledger, int64_t job, json_t *status);

// numbers.c

// Returns all that the ledger knows about a number, as GET /v1/numbers/NAME gives it.
json_t *ledger_report_number(Ledger *ledger, const char *typed);

// Returns the same for a number that has been located, but without the jobs to come. It takes over
// `name`.
json_t *ledger_report_depth(Ledger *ledger, const Search *search, NumberRange number, json_t *name);

// Returns the ranges of divisors that have been tried for every number of a job's window.
json_t *ledger_report_window(Ledger *ledger, const Job *job);

// number_pages.c

// A page of numbers begins at this series and index.
typedef struct {
    int64_t series;
    uint64_t index;
} NumberCursor;

// Returns a page of the numbers of one job, or of all jobs if `job` is 0, as GET /v1/numbers does.
json_t *ledger_report_numbers(Ledger *ledger, int64_t job, NumberCursor from, size_t limit);
