// One device's three threads. The scanning thread takes leases from `next` and leaves results in
// `outbox`. The clerk saves them and the courier does all the talking, so the device never waits on
// the disk or the network.
#pragma once

#include <pthread.h>

#include "worker/device_runner.h"
#include "worker/spool.h"
#include "worker/worker.h"

// What a worker's devices share.
typedef struct {
    WorkerConfig config;
    Spool spool;
    Key session;
    Text build;
    double leasing_ends;  // by the steady clock
    Flag give_up;         // time is up for handing things in
    pthread_mutex_t lock; // guards every threads; never held while scanning or calling
    pthread_cond_t changed;
} WorkerShared;

typedef struct {
    Result result;
    bool is_unsaved; // it holds work, and is not in the spool yet
} PendingResult;

typedef struct {
    WorkerShared *shared;
    DeviceRunner runner; // the scanning thread's alone
    Job *input_job;      // its too: the last job that had an input
    Flag cancel;         // ends the scan in hand

    json_t *rates; // see LeaseRequest
    bool wants_lease, has_next, is_scanning;
    Lease next;
    LeaseProgress progress; // of the lease in hand
    // A lease is asked for only when this is empty, so it holds at most the two that were out.
    PendingResult outbox[2];
    size_t outbox_count;

    bool stopping, finished;
    Error failure; // its kind is ERROR_NONE if there was none
} DeviceThreads;

// The threads' bodies, in threads.c and courier.c. The argument is the threads.
void *scan_thread_run(void *argument);
void *saver_thread_run(void *argument);
void *network_thread_run(void *argument);

// With the lock held: the first unsaved letter, or NULL.
PendingResult *device_threads_unsaved(DeviceThreads *threads);

// With the lock held. `failure` may be NULL.
void device_threads_stop(DeviceThreads *threads, const Error *failure);
