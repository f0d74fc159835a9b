// How accepted work and new findings change a job: the states of its units, its totals and its
// lists of findings. A JobProgress is opened, changed and closed inside one transaction.
#pragma once

#include "searches/search.h"
#include "server/ledger/ledger.h"

typedef struct {
    Ledger *ledger;
    const Job *job;
    int64_t id;
    JobTotals totals;
    FindingList news; // These findings were not known before. The caller clears the list.
} JobProgress;

JobProgress progress_open(Ledger *ledger, const Job *job, int64_t id);

// Marks a span as done by a lease's result. Returns false, with nothing changed, if any of the span
// is done or skipped already, or if someone who holds a part of it would lose work.
bool progress_complete(JobProgress *progress, Span span, const LeaseRecord *lease, u128 canary);

// Counts a second run of a span. Returns false, with nothing changed, unless the span is waiting
// for one.
bool progress_confirm(JobProgress *progress, Span span, int64_t first_run);

// Takes back a result and its credit. Its span is open again or, if it was a second run, waits for
// another. Its factors stay, since they were recomputed, but any conclusion that rested on it goes.
void progress_withdraw(JobProgress *progress, const AcceptedResult *run, const char *why);

// Takes back what was concluded about each number that one of these divisors divides.
void progress_refute(JobProgress *progress, const FindingList *divisors);

// Stores findings, and skips the rest of each row that one of them ends.
void progress_add_findings(JobProgress *progress, const FindingList *findings);

// Stores the findings of a review. A review finds something in every row, so they are not news.
void progress_add_provisional(JobProgress *progress, const FindingList *findings);

// Moves the frontier, draws the conclusions at the milestones that it passes, and stores the
// totals.
void progress_close(JobProgress *progress);
