// Taking over work. Before any of an open unit is leased, its search plans what is left of it,
// given the accepted results of every job (searches/coverage.h). What is left is leased, and a span
// with nothing left is marked as covered.
#pragma once

#include "server/rules/state.h"

// A canary that would take long to work out is wanted from outside the ledger's lock. Zero it to
// start.
typedef struct {
    Job *job;
    Span span;
    u128 canary;
    bool is_known;
} WantedCanary;

// Call it between two transactions. It works the canary out, if one is wanted.
bool wanted_canary_find(WantedCanary *wanted, Error *error);
void wanted_canary_clear(WantedCanary *wanted);

// Call it inside a transaction. It plans a lease of about `work` at the front of an open unit, and
// gives its span and its scan. If it returns false, it has changed the job's units or wants a
// canary, and the unit must be chosen again.
bool reuse_plan_lease(Coordinator *coordinator, const Job *job, Unit unit, double work,
                      WantedCanary *wanted, LeaseRecord *lease);

// Call it inside a transaction, once a result with a scan of its own has been accepted for the
// span. It covers what has nothing left there.
void reuse_after_result(Coordinator *coordinator, const Job *job, int64_t id, Span span);

// Says whether the job has accepted, since a lease ended, some of the candidates that it scans.
bool reuse_is_done_already(Ledger *ledger, const Job *job, const Job *scan, int64_t id, Span span);

// Takes over what it can at the front of a new job, in transactions of its own, for a few seconds
// at most. Leasing does the rest.
bool reuse_at_start(Coordinator *coordinator, const Job *job, int64_t id, Moment now, Error *error);

// A call spends at most about this long on taking over work.
enum { REUSE_SECONDS = 3 };
