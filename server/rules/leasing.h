// Giving out leases: choosing a job and a unit for a worker, cutting the unit to the worker's
// speed, and drawing its ringers.
#pragma once

#include "searches/matches.h"
#include "server/rules/reuse.h"

// Answers a connected worker's request, with a lease or with the reason why there is none.
json_t *leasing_serve(Coordinator *coordinator, int64_t account, const LeaseRequest *request,
                      Moment now, Error *error);

// Returns the deadlines of a lease that begins, or is renewed, now.
LeaseTerm leasing_term(const CoordinatorConfig *config, int64_t account, Moment now);

// The rest of this file is the steps that offline.c shares.

// A lease that is being granted. The caller sets the request, the term and the record's account.
typedef struct {
    LeaseRequest request;
    JobFilter filter;
    LeaseTerm term;
    LeaseRecord record;
    Job *job;       // This is the job of the record.
    FirstRun first; // It is loaded for a second run that has no challenge yet.
    Moment now;
    bool must_wait;         // Another account goes first.
    bool is_capped;         // The worker or its account holds all the leases that it may.
    bool must_choose_again; // The unit that was chosen had work to take over, so there is no lease
                            // yet.
    WantedCanary wanted;
    int64_t invite; // The asker's account came from this invite, unless this is 0.
} LeaseGrant;

// If there is a lease to give, a finder fills in the record and the job, and returns true.
typedef bool LeaseFinder(Coordinator *coordinator, LeaseGrant *grant);

// Calls `find` inside a transaction, then draws the ringers and makes the reply.
json_t *leasing_answer(Coordinator *coordinator, LeaseGrant *grant, LeaseFinder *find, Moment now,
                       Error *error);

// Both fail the transaction if the worker is quarantined. The first also notes that it was seen.
bool leasing_admit(Coordinator *coordinator, LeaseGrant *grant, Account *account);
bool leasing_may_work(Coordinator *coordinator, const LeaseRecord *record, const Account *account);

// Leases the front of a unit and returns true, or returns false to be offered another.
typedef bool LeaseTaker(Coordinator *coordinator, LeaseGrant *grant, Unit unit);

// Offers the units that the grant's worker could have, the most urgent first, until one is taken.
bool leasing_offer(Coordinator *coordinator, LeaseGrant *grant, LeaseTaker *take);

// Leases the front of a unit of `grant->job` under the record's key. `rate` is the worker's speed.
// It then makes `grant->job` the job that the worker scans. It returns false if it gave no lease.
bool leasing_grant(Coordinator *coordinator, LeaseGrant *grant, Unit unit, double work,
                   double rate);
