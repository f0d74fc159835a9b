// The coordinator, apart from how calls reach it: `divvy serve` puts HTTP in front of it, and
// `divvy run` calls it directly. A call passes through the server from top to bottom:
//
//     http/          sockets, tokens and limits
//     routes/        reads the call's JSON, with one file for each group of routes
//     rules/         decides who gets which unit, and what a result counts for
//     ledger/        stores the outcome, and is the only code with SQL
//
// coordinator.c opens and closes the coordinator, and is `divvy run`'s way in to routes/. The
// struct itself, and the helpers that routes and rules share, are in rules/state.h.
//
// views/ and dashboard/ show the ledger, and audit/ rechecks it. None of those three writes to it.
#pragma once

#include "common/base/clock.h"
#include "common/protocol/link.h"
#include "server/caller.h"
#include "server/config.h"
#include "server/ledger/ledger.h"

// Threads may share a coordinator.
typedef struct Coordinator Coordinator;

// Opens the ledger. Leases that were held when it was last closed get a full period from `now`, and
// offline leases get the time that they had left.
Coordinator *coordinator_open(const CoordinatorConfig *config, Moment now, Error *error);
void coordinator_close(Coordinator *coordinator);

// Returns the ledger, for the watchdog, the views and the factor hook.
Ledger *coordinator_ledger(Coordinator *coordinator);

const CoordinatorConfig *coordinator_config(const Coordinator *coordinator);

// Looks a volunteer up by the hash of a token, without waiting for the ledger.
Caller coordinator_identify(Coordinator *coordinator, const Key *token_hash);

// Returns a link that calls straight into the coordinator as the operator, by the real clock.
Link *coordinator_link(Coordinator *coordinator);

// Opens the units of overdue leases again, and goes on with any recall of work.
// Call it about once a second.
void coordinator_expire(Coordinator *coordinator, Moment now);

// Makes a job active and opens its leased and parked units again, for an owner who knows that
// their workers are gone.
bool coordinator_reclaim(Coordinator *coordinator, int64_t job, Moment now, Error *error);
