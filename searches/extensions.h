// The optional parts of the search interface. Each is a small table that a search fills in only if
// it needs the feature. Those through which jobs share their work are in coverage.h.
#pragma once

#include <gmp.h>

#include "common/base/log.h"
#include "common/protocol/blob.h"
#include "common/protocol/tally.h"
#include "searches/coverage.h"
#include "searches/finding.h"

typedef struct Job Job;

// For a search that looks for factors of numbers that have names, such as M67.
typedef struct {
    const char *form; // How such a name is written, in words for an error message.

    // Where a name is easily taken for another number's, as F5 is, these say which number is meant
    // and how to write the other. Otherwise they are NULL.
    const char *kind, *other_reading;

    // Returns the name that findings give a number, which the caller frees. searches/names.c passes
    // the text in ASCII, without blanks. Fails with ERROR_MISSING if it is not this search's.
    char *(*name)(const char *plain, Error *error);

    // `number` is a name that `name` returned.
    bool (*divides)(const char *number, const mpz_t divisor, bool *divides, Error *error);

    // The numbers are a special case of another search's, as MM31 is of the Mersenne numbers.
    bool is_asked_first;
} SearchNumbers;

// For a search whose job is a file. The spec of such a job is {"input": HASH}.
typedef struct {
    // Says in the log what it read, and what it passed over.
    bool (*read)(const char *path, const Arguments *arguments, const Log *log, Blob *input,
                 Error *error);

    // Validates Job.input, which may come from a stranger, and completes the job from it.
    bool (*load)(Job *job, Error *error);
} SearchInput;

// The `count` numbers N + first, N + first + 1 and so on, which a job searches together.
typedef struct {
    int64_t first, count;
} Window;

// For a search that tests each candidate against a window of numbers. A factor's column is the
// place of its number in the window, from 1. The ledger keeps the smallest factor at each place.
typedef struct {
    Window (*of)(const Job *job); // The count is 0 for a job of a single number.

    // Lists the factors in the span that follow from a correct hit, and so must be reported with
    // it. It may stop after `most` of them, and fails only for lack of memory.
    bool (*implied)(const Job *job, Hit hit, Span span, size_t most, HitList *hits, Error *error);
} SearchWindow;

// For a search whose findings can rest on many units, as a proof of primality does.
typedef struct {
    // Finds the first point past `after` at which something can be concluded.
    bool (*milestone)(const Job *job, Point after, Point *milestone);

    // Is called once the line is done up to a milestone, with the hits of its row so far.
    bool (*conclude)(const Job *job, Point milestone, const HitList *hits, FindingList *findings,
                     Error *error);
} SearchProofs;
