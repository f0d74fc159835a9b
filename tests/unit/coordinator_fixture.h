// A real coordinator on a scratch ledger, with a clock that the test moves, and a worker's calls.
#pragma once

#include "common/base/file.h"
#include "common/protocol/message.h"
#include "server/coordinator.h"
#include "server/routes/table.h"
#include "tests/unit/support.h"

enum { FIXTURE_LEASE_SECONDS = 100 };

typedef struct {
    Path folder, ledger;
    Coordinator *coordinator;
    Moment now;
    int64_t account;    // who is calling; at first the operator
    double check_share; // for the next start
    uint64_t opened;    // how many times
} Fixture;

// Takes over the spec, and adds it as job 1 unless it is NULL.
Fixture fixture_open(json_t *spec);
void fixture_restart(Fixture *fixture);

// Also requires a clean audit.
void fixture_close(Fixture *fixture);

void fixture_wait(Fixture *fixture, double seconds);
json_t *fixture_post(Fixture *fixture, const char *path, json_t *body, Error *error);

// Makes a call as the operator that must succeed, and drops the reply.
void fixture_order(Fixture *fixture, const char *path, json_t *body);

// Returns the new account.
int64_t fixture_volunteer(Fixture *fixture, const char *name);

#define assert_status(fixture, key, expected)                                                      \
    assert_string_equal(fixture_status(fixture, key).text, expected)

// A member of job 1's status, as text. A list gives its factors or names, with spaces between.
Text fixture_status(Fixture *fixture, const char *key);

typedef struct {
    LeaseRequest request;
    double work; // the size of unit that it asks for
} TestWorker;

TestWorker fixture_worker(uint64_t worker, uint64_t session, double work);

// Asks, and adds the lease to what the device is holding. False if there is none.
bool fixture_lease(Fixture *fixture, TestWorker *device, Lease *lease);

// A lease for a worker that holds none; there must be one.
Lease fixture_take(Fixture *fixture, uint64_t worker, uint64_t session, double work);

// False if the coordinator answers that the lease is lost.
bool fixture_heartbeat(Fixture *fixture, const Lease *lease);

// An honest result, as far as `reached`.
Result fixture_scan(const Lease *lease, Point reached);

// Returns the outcome.
Text fixture_report(Fixture *fixture, const Result *result);

// Scans a whole lease, reports it, and clears it.
Text fixture_finish(Fixture *fixture, Lease *lease);

// Does all that is open, in units of `work`, and requires that this completes the job.
void fixture_finish_job(Fixture *fixture, double work);
