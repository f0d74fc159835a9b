// The coordinator, apart from how requests reach it. `serve` puts HTTP in front; `run` calls it.
#pragma once

#include "common/clock.h"
#include "common/link.h"
#include "common/log.h"
#include "common/search.h"

typedef struct {
    const char *ledger_path;
    bool read_only; // for status alone; works beside a coordinator that is running
    SearchTable searches;
    double unit_seconds;  // how long a unit should take the worker that asks for it
    double lease_seconds; // how long a lease lasts without a heartbeat
    Random random;
    Log log;
} CoordinatorConfig;

// Threads may share it.
typedef struct Coordinator Coordinator;

// Leases that were held when the ledger was last closed get a full period from `now`.
Coordinator *coordinator_open(const CoordinatorConfig *config, Moment now, Error *error);
void coordinator_close(Coordinator *coordinator);

// Answers a call to one of the routes in docs/protocol.md. Checking the token is up to the caller.
json_t *coordinator_call(Coordinator *coordinator, Call call, Moment now, Error *error);

// Calls straight into the coordinator, by the real clock.
Link *coordinator_link(Coordinator *coordinator);

// Opens the units of overdue leases again. Call it about once a second.
void coordinator_expire(Coordinator *coordinator, Moment now);

// Opens a job's leased units again, for an owner who knows that their workers are gone.
bool coordinator_reclaim(Coordinator *coordinator, int64_t job, Moment now, Error *error);
