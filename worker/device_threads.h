// Each device has three threads, so that it never waits on the disk or the network. The network
// thread puts a lease in `next`. The scan thread scans it, and leaves the result in `outbox`. The
// saver thread writes the result to the spool, and the network thread then delivers it.
#pragma once

#include <pthread.h>

#include "worker/device_runner.h"
#include "worker/spool.h"
#include "worker/worker.h"

// All of a worker's devices share this.
typedef struct {
    WorkerConfig config;
    Spool spool;
    Key session;
    Text build;
    double leasing_ends; // No lease is asked for after this time, by the steady clock.
    Flag give_up;        // The worker is ending, and any call in progress must give up.
    // The lock guards every DeviceThreads. It is never held during a scan, a write or a call.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool knows_newer_version; // The log has said that the coordinator is newer.
} WorkerShared;

typedef struct {
    Result result;
    bool is_unsaved; // The result holds work, and is not in the spool yet.
} PendingResult;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one for each device
typedef struct {
    WorkerShared *shared;
    DeviceRunner runner; // Only the scan thread uses the runner.
    // The scan thread owns this too. It is the last job that had an input, kept so that the input
    // is not downloaded again.
    Job *input_job;
    Flag cancel; // Raising this ends the current scan.

    json_t *rates; // These are sent as LeaseRequest.rates.
    bool wants_lease, has_next, is_scanning;
    Lease next;
    LeaseProgress progress; // This describes the lease that is being scanned.
    // A lease is asked for only when the outbox is empty, so the outbox holds at most the results
    // of two leases: the one being scanned and the next.
    PendingResult outbox[2];
    size_t outbox_count;

    DeviceStatus status; // Its job is that of the last scan, even when that is over.
    bool stopping, finished;
    Error failure; // This is why the device stopped. Its kind is ERROR_NONE if it did not fail.
} DeviceThreads;

// Each thread's body is in the file of its name, and takes the DeviceThreads as its argument.
void *scan_thread_run(void *argument);
void *saver_thread_run(void *argument);
void *network_thread_run(void *argument);

// Returns the first result in the outbox that is not saved yet, or NULL. Call it with the lock
// held.
PendingResult *device_threads_unsaved(DeviceThreads *self);

// Tells the device's threads to finish. Call it with the lock held. `failure` may be NULL.
void device_threads_stop(DeviceThreads *self, const Error *failure);
