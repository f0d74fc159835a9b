// A real coordinator on a scratch ledger, with a clock that the test moves, and a worker's calls.
#pragma once

#include "common/base/file.h"
#include "common/protocol/message.h"
#include "server/coordinator.h"
#include "server/routes/table.h"
#include "tests/unit/support.h"

enum { DESK_LEASE_SECONDS = 100 };

typedef struct {
    Path folder, ledger;
    Coordinator *coordinator;
    Moment now;
    int64_t account;    // who is calling; at first the operator
    double check_share; // for the next start
    uint64_t opened;    // how many times
} Desk;

// Takes over the spec, and adds it as job 1.
Desk desk_open(json_t *spec);
void desk_restart(Desk *desk);

// Also requires a clean audit.
void desk_close(Desk *desk);

void desk_wait(Desk *desk, double seconds);
json_t *desk_post(Desk *desk, const char *path, json_t *body, Error *error);

// Makes a call as the operator that must succeed, and drops the reply.
void desk_order(Desk *desk, const char *path, json_t *body);

// Returns the new account.
int64_t desk_volunteer(Desk *desk, const char *name);

#define assert_status(desk, key, expected)                                                         \
    assert_string_equal(desk_status(desk, key).text, expected)

// A member of job 1's status, as text. A list gives its factors or names, with spaces between.
Text desk_status(Desk *desk, const char *key);

typedef struct {
    LeaseRequest request;
    double work; // the size of unit that it asks for
} Asker;

Asker desk_asker(uint64_t worker, uint64_t session, double work);

// Asks, and adds the lease to what the asker is holding. False if there is none.
bool desk_lease(Desk *desk, Asker *asker, Lease *lease);

// A lease for a worker that holds none; there must be one.
Lease desk_take(Desk *desk, uint64_t worker, uint64_t session, double work);

// False if the coordinator answers that the lease is lost.
bool desk_heartbeat(Desk *desk, const Lease *lease);

// An honest result, as far as `reached`.
Result desk_scan(const Lease *lease, Point reached);

// Returns the outcome.
Text desk_report(Desk *desk, const Result *result);

// Scans a whole lease, reports it, and clears it.
Text desk_finish(Desk *desk, Lease *lease);

// Does all that is open, in units of `work`, and requires that this completes the job.
void desk_finish_job(Desk *desk, double work);
