// One job's books, open inside a transaction: what accepted work and new findings do to its line.
#pragma once

#include "searches/search.h"
#include "server/ledger/ledger.h"

typedef struct {
    Ledger *ledger;
    const Job *job;
    int64_t id;
    JobTotals totals;
    FindingList news; // the findings that were not known before
} Books;

Books books_open(Ledger *ledger, const Job *job, int64_t id);

// Marks a span as done, taking it from whoever holds parts of it. False, with nothing changed, if
// any of it is done or skipped already.
bool books_complete(Books *books, Span span, int64_t lease, u128 canary);

// Counts a second run of a span. False, with nothing changed, unless the span is waiting for one.
bool books_confirm(Books *books, Span span, int64_t first_run);

// Takes back a result and its credit. Its span is open again, or if it was a second run, waits for
// another. Its factors stay, since they were recomputed, but no conclusion that rested on it does.
void books_withdraw(Books *books, const Run *run, const char *why);

// Takes back what was concluded about each number that one of these divides.
void books_refute(Books *books, const FindingList *divisors);

// Stores findings, and skips the rest of each row that one of them ends.
void books_add_findings(Books *books, const FindingList *findings);

// Moves the frontier, concludes the milestones that it passes, and stores the totals.
// The caller clears `news`.
void books_close(Books *books);
