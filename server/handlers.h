// The coordinator's insides, for the files that answer its routes.
#pragma once

#include "server/coordinator.h"
#include "server/ledger/ledger.h"

struct Coordinator {
    Link link;
    CoordinatorConfig config; // the ledger's lock guards its `random`
    Ledger *ledger;
};

// Each takes a request's body, and returns the reply or NULL.
json_t *handle_add_job(Coordinator *coordinator, const json_t *body, Moment now, Error *error);
json_t *handle_lease(Coordinator *coordinator, const json_t *body, Moment now, Error *error);
json_t *handle_heartbeat(Coordinator *coordinator, const json_t *body, Moment now, Error *error);
json_t *handle_result(Coordinator *coordinator, const json_t *body, Moment now, Error *error);

// Inside a transaction: opens a stored job, or fails the transaction and returns NULL.
Job *coordinator_job(Coordinator *coordinator, int64_t job);

// Ends the transaction, and returns the reply only if that worked. Takes over `reply`, which may be
// the NULL of a failed allocation.
json_t *coordinator_commit(Coordinator *coordinator, json_t *reply, Error *error);
