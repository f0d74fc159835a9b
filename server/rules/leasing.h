// The steps of giving a lease, which connected workers and offline batches share.
#pragma once

#include "server/rules/state.h"

// One request for a lease.
typedef struct {
    LeaseRequest request;
    JobFilter filter;
    Term term;
    LeaseRecord record;
    Job *job;       // of the record
    bool is_capped; // it holds all the leases that it may
} Ask;

// Fills in the record and the job, and returns true, if there is a lease to give.
typedef bool LeaseFinder(Coordinator *coordinator, Ask *ask);

// Reads the request, calls `find` inside a transaction, draws the ringers and makes the reply. Of
// `ask`, the caller has set the term.
json_t *leasing_answer(Coordinator *coordinator, const Post *post, Ask *ask, LeaseFinder *find,
                       Error *error);

// The rest are for a finder.

// These two fail the transaction if the worker is quarantined. The first notes that it was seen.
bool leasing_admit(Coordinator *coordinator, Ask *ask, Account *account);
bool leasing_may_work(Coordinator *coordinator, const LeaseRecord *record, const Account *account);

// The unit of a job that this worker should have next.
bool leasing_choose(Ledger *ledger, int64_t job, int64_t worker, Unit *unit);

// Leases the front of a unit of `ask->job`, under the record's key. `rate` is the worker's.
void leasing_grant(Coordinator *coordinator, Ask *ask, Unit unit, double work, double rate);
