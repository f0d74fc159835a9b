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
    FindingList news;     // These findings were not known before. The caller clears the list.
    Finder finder;        // New findings are entered under this name.
    LevelCounts levels;   // This is the change so far in the job's counts of numbers at each level.
    size_t endings_added; // This many findings have ended a row.

    // The tail of a row is left for the job's planner to pass over, and is not marked as skipped.
    // That keeps an open unit of many rows in one piece.
    bool leaves_tails_open;
} JobProgress;

// job_units.c

JobProgress progress_open(Ledger *ledger, const Job *job, int64_t id);

// These give the canary of a span, and of the parts of it that lie in the tails of rows.
u128 progress_canary_of(const JobProgress *progress, Span span);
u128 progress_canary_in_tails(const JobProgress *progress, Span span);

// Call it with a sign of -1 before a change that may move the span's numbers to other levels, and
// with 1 after. progress_set_unit does both.
void progress_count_levels(JobProgress *progress, Span span, int sign);
void progress_set_unit(JobProgress *progress, Unit unit);

// Notes that the pending units of a span have nothing left below a level.
void progress_set_level(JobProgress *progress, Span span, unsigned level);

// Marks an open span as covered by the results that the job relies on.
void progress_cover(JobProgress *progress, Span span, u128 canary, double reused_share);

// job_findings.c

void progress_drop_tail(JobProgress *progress, Span tail);

// Takes back the conclusions in a span, and opens the tails of their rows again.
void progress_retract(JobProgress *progress, Span span);

// Opens a covered unit again, and takes back the conclusions that rested on it.
void progress_open_covered(JobProgress *progress, Unit unit);

// Takes back what was concluded about each number that one of these divisors divides.
void progress_refute(JobProgress *progress, const FindingList *divisors);

// Stores findings, and skips the rest of each row that one of them ends.
void progress_add_findings(JobProgress *progress, const FindingList *findings);

// Stores findings that are not news: those of a review, which finds something in every row, or
// those that another job has found.
void progress_add_provisional(JobProgress *progress, const FindingList *findings);

// job_progress.c

// Marks a span as done by a lease's result. Returns false, with nothing changed, if any of the span
// is done or skipped already, or if someone who holds a part of it would lose work.
bool progress_complete(JobProgress *progress, Span span, const LeaseRecord *lease, u128 canary);

// Counts a second run of a span. Returns false, with nothing changed, unless the span is waiting
// for one.
bool progress_confirm(JobProgress *progress, Span span, int64_t first_run, double work);

// Opens the covered units that overlap a span, since a result that they rested on is withdrawn.
void progress_uncover(JobProgress *progress, Span span);

// Takes back a result and its credit. Its span is open again or, if it was a second run, waits for
// another. Its factors stay, since they were recomputed, but any conclusion that rested on it goes.
// The caller closes the progress, and then calls reliances_follow_up for the other jobs.
void progress_withdraw(JobProgress *progress, const AcceptedResult *run, const char *why);

// Moves the frontier, draws the conclusions at the milestones that it passes, and stores the
// totals.
void progress_close(JobProgress *progress);
