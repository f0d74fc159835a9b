// One device's three threads. The scanning thread takes leases from `next` and leaves results in
// `outbox`. The clerk saves them and the courier does all the talking, so the device never waits on
// the disk or the network.
#pragma once

#include <pthread.h>

#include "worker/device_runner.h"
#include "worker/spool.h"
#include "worker/worker.h"

// What a worker's stations share.
typedef struct {
    WorkerConfig config;
    Spool spool;
    Key session;
    double leasing_ends;  // by the steady clock
    Flag give_up;         // time is up for handing things in
    pthread_mutex_t lock; // guards every station; never held while scanning or calling
    pthread_cond_t changed;
} Crew;

typedef struct {
    Result result;
    bool is_unsaved; // it holds work, and is not in the spool yet
} Letter;

typedef struct {
    Crew *crew;
    Rig rig;     // the scanning thread's alone
    Job *loaded; // its too: the last job that had an input
    Flag cancel; // ends the scan in hand

    json_t *rates; // see LeaseRequest
    bool wants_lease, has_next, is_scanning;
    Lease next;
    LeaseProgress pulse; // of the lease in hand
    // A lease is asked for only when this is empty, so it holds at most the two that were out.
    Letter outbox[2];
    size_t outbox_count;

    bool stopping, finished;
    Error failure; // its kind is ERROR_NONE if there was none
} Station;

// The threads' bodies, in station.c and courier.c. The argument is the station.
void *station_scan(void *argument);
void *station_clerk(void *argument);
void *station_courier(void *argument);

// With the lock held: the first unsaved letter, or NULL.
Letter *station_unsaved(Station *station);

// With the lock held. `failure` may be NULL.
void station_stop(Station *station, const Error *failure);
