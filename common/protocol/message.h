// The messages that pass between worker and coordinator. docs/protocol.md describes their JSON.
#pragma once

#include "common/protocol/wire.h"

enum {
    MESSAGE_MAX_BYTES = 1 << 20,
    RESULT_MAX_HITS = 10000, // at up to 84 bytes each, a result then fits MESSAGE_MAX_BYTES
    WORKER_MAX_LEASES = 8,   // on one device
    MESSAGE_MAX_DEPTH = 8,
    MESSAGE_MAX_VALUES = RESULT_MAX_HITS + 1000,
};

typedef struct {
    Key items[WORKER_MAX_LEASES];
    size_t count;
} LeaseKeys;

typedef struct {
    Key identity; // of the state folder: the same after a restart
    Key session;  // of the process
    Text name, device, model, driver, build;
    json_t *rates;     // borrowed; for each search that it can run, work a second or 0
    LeaseKeys holding; // the leases that it knows it has
    int64_t job;       // work on this job only; 0 for any
} LeaseRequest;

typedef struct {
    Key key;
    int64_t job;
    json_t *spec;
    Span span;
    Tags tags;
    double heartbeat_seconds;
} Lease;

// How one lease is coming along.
typedef struct {
    Key lease;
    double work, rate;
} LeaseProgress;

typedef struct {
    LeaseProgress items[WORKER_MAX_LEASES];
    size_t count;
} Heartbeat;

// The tally of a lease from its beginning to `reached`. The rest, if any, is given back.
typedef struct {
    Key lease;
    Point reached;
    Tally tally;
    double seconds;
    Text failure; // why the device gave the lease back; empty if it is sound
} Result;

// A writer returns NULL if memory ran out. What has a clear function is cleared even if its reader
// failed.
json_t *lease_request_write(const LeaseRequest *request);
bool lease_request_read(LeaseRequest *request, const json_t *json, Error *error);

json_t *lease_write(const Lease *lease);
bool lease_read(Lease *lease, const json_t *json, Error *error);
void lease_clear(Lease *lease);

json_t *heartbeat_write(const Heartbeat *heartbeat);
bool heartbeat_read(Heartbeat *heartbeat, const json_t *json, Error *error);

Result result_empty(const Lease *lease); // gives all of the lease back
json_t *result_write(const Result *result);
bool result_read(Result *result, const json_t *json, Error *error);
bool result_digest(const Result *result, Key *digest, Error *error); // of all but its seconds
void result_clear(Result *result);

json_t *lease_keys_write(const LeaseKeys *keys);
bool lease_keys_read(LeaseKeys *keys, const json_t *object, const char *key, Error *error);
bool lease_keys_contain(const LeaseKeys *keys, const Key *key);
