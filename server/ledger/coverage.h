// What has been searched, in any job: the table `coverage`, the results behind it, and the jobs
// that rely on those. Call these inside a transaction.
#pragma once

#include "server/ledger/ledger.h"

// coverage.c
//
// A scan is what a worker is told to search. Its id is 0 for a job's own spec.

int64_t ledger_scan_add(Ledger *ledger, const json_t *spec);

// Opens a scan, for the caller to close. It fails the transaction if it returns NULL. A job that is
// a list is not loaded.
Job *ledger_scan_open(Ledger *ledger, int64_t job, int64_t scan);

// A stretch of a job's line that accepted results cover without a gap, all with the same scan.
typedef struct {
    int64_t job, scan;
    Span span;
} Searched;

typedef struct {
    Searched *items;
    size_t count, capacity;
} SearchedList;

void ledger_coverage_add(Ledger *ledger, Searched searched);
void ledger_coverage_remove(Ledger *ledger, Searched searched);

// Lists what overlaps a span, in jobs that may have some of the numbers. Returns false if there are
// more than `most`.
bool ledger_coverage_find(Ledger *ledger, NumberRange numbers, Span span, size_t most,
                          SearchedList *found);

// donors.c

typedef enum {
    DONORS_OWN = 1,     // These are the job's own results that have a scan of their own.
    DONORS_FOREIGN = 2, // These are other jobs' results that may serve it.
} DonorKinds;

// Lists the accepted results that overlap a span of a job's line, its own first. Returns false if
// there are more than `most`. The caller clears the list either way.
bool ledger_donors_find(Ledger *ledger, const Job *job, int64_t id, Span span, DonorKinds kinds,
                        size_t most, DonorList *donors);
void donors_clear(DonorList *donors);

// Notes that a job relies on a result, which begins at `start` on the job's line.
void ledger_reliance_add(Ledger *ledger, int64_t job, int64_t lease, Point start);

// Says whether a result is a weak prefix that no second run has confirmed yet.
bool ledger_donor_is_weak(Ledger *ledger, int64_t lease);

// Marks every other job's reliance on a result as lost, and removes that of its own job.
void ledger_reliances_lose(Ledger *ledger, int64_t job, int64_t lease);

// Removes one lost reliance, and gives the job that had it and what the result had searched.
bool ledger_reliance_take_lost(Ledger *ledger, int64_t *job, Searched *lost);
