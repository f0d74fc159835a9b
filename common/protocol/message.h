// The messages that pass between worker and coordinator. A worker sends a LeaseRequest and gets a
// Lease, sends Heartbeats while it scans, and ends with a Result. docs/protocol.md describes their
// JSON.
#pragma once

#include "common/protocol/wire.h"

enum {
    MESSAGE_MAX_BYTES = 1 << 20,
    RESULT_MAX_HITS = 10000, // At up to 84 bytes a hit, a result then fits MESSAGE_MAX_BYTES.
    WORKER_MAX_LEASES = 8,   // This limit is for one device.
    MESSAGE_MAX_DEPTH = 8,
    MESSAGE_MAX_VALUES = RESULT_MAX_HITS + 1000,
};

typedef struct {
    Key items[WORKER_MAX_LEASES];
    size_t count;
} LeaseKeys;

typedef struct {
    Key identity; // This names the worker's state folder, and so outlasts a restart.
    Key session;  // This names the worker's process.
    Text name, device, model, driver, build;
    // This is borrowed. It maps each search that the device can run to its work a second, or to 0
    // if that is not known yet.
    json_t *rates;
    LeaseKeys holding; // These are the leases that the device knows it has.
    int64_t job;       // The device works on this job only, or on any if this is 0.
} LeaseRequest;

typedef struct {
    Key key;
    int64_t job;
    json_t *spec;
    Span span;
    Tags tags;
    double heartbeat_seconds;
} Lease;

// How one lease is coming along: the work done so far, and the work done a second.
typedef struct {
    Key lease;
    double work, rate;
} LeaseProgress;

typedef struct {
    LeaseProgress items[WORKER_MAX_LEASES];
    size_t count;
} Heartbeat;

// A result is the tally of a lease from its beginning to `reached`. The rest of the lease, if any,
// is given back.
typedef struct {
    Key lease;
    Point reached;
    Tally tally;
    double seconds;
    Text failure; // This says why the device gave the lease back, and is empty if it is sound.
    bool wants_summary; // The reply should say what was found and earned. result_write leaves this
                        // out.
} Result;

// A writer returns NULL if memory ran out. A message that has a clear function must be cleared even
// if its reader failed.
json_t *lease_request_write(const LeaseRequest *request);
bool lease_request_read(LeaseRequest *request, const json_t *json, Error *error);

json_t *lease_write(const Lease *lease);
bool lease_read(Lease *lease, const json_t *json, Error *error);
void lease_clear(Lease *lease);

json_t *heartbeat_write(const Heartbeat *heartbeat);
bool heartbeat_read(Heartbeat *heartbeat, const json_t *json, Error *error);

Result result_empty(const Lease *lease); // This result gives all of the lease back.
json_t *result_write(const Result *result);
bool result_read(Result *result, const json_t *json, Error *error);
// The digest covers all of the result but its seconds.
bool result_digest(const Result *result, Key *digest, Error *error);
void result_clear(Result *result);

json_t *lease_keys_write(const LeaseKeys *keys);
bool lease_keys_read(LeaseKeys *keys, const json_t *object, const char *key, Error *error);
bool lease_keys_contain(const LeaseKeys *keys, const Key *key);
