// The coordinator, apart from how requests reach it. `serve` puts HTTP in front; `run` calls it.
#pragma once

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/protocol/link.h"
#include "searches/search.h"
#include "server/ledger/ledger.h"

typedef struct {
    const char *ledger_path;
    bool read_only; // for status alone; works beside a coordinator that is running
    SearchTable searches;
    double unit_seconds;  // how long a unit should take the worker that asks for it
    double lease_seconds; // how long a lease lasts without a heartbeat
    double check_share;   // of units, to be run again by another account
    bool quarantines;     // false where the only worker is the operator's own process
    Random random;
    Log log;
} CoordinatorConfig;

// Threads may share it.
typedef struct Coordinator Coordinator;

// Leases that were held when the ledger was last closed get a full period from `now`, and offline
// ones the time that they had left.
Coordinator *coordinator_open(const CoordinatorConfig *config, Moment now, Error *error);
void coordinator_close(Coordinator *coordinator);

// For the watchdog.
Ledger *coordinator_ledger(Coordinator *coordinator);

// Who is calling: one of the ledger's accounts, or ACCOUNT_NOBODY.
typedef struct {
    int64_t account, most_leases;
} Caller;

// Looks a volunteer up without waiting for the ledger.
Caller coordinator_identify(Coordinator *coordinator, const Key *token_hash);

// The order in which waiting calls are served. Keeping a lease alive is cheap and results free
// work, so both go before new leases.
typedef enum { QUEUE_BRIEF, QUEUE_RESULTS, QUEUE_READS, QUEUE_LEASES, QUEUE_COUNT } CallQueue;

// Whether there is such a route and the account may use it, before its body is read.
bool coordinator_admits(const char *path, bool is_post, int64_t account, CallQueue *queue,
                        Error *error);

// Answers a call to one of the routes in docs/protocol.md.
json_t *coordinator_call(Coordinator *coordinator, Call call, int64_t account, Moment now,
                         Error *error);

// Calls straight into the coordinator as the operator, by the real clock.
Link *coordinator_link(Coordinator *coordinator);

// Opens the units of overdue leases again. Call it about once a second.
void coordinator_expire(Coordinator *coordinator, Moment now);

// Makes a job active and opens its leased and parked units again, for an owner who knows that
// their workers are gone.
bool coordinator_reclaim(Coordinator *coordinator, int64_t job, Moment now, Error *error);
