// The worker: on each device, lease a unit, scan it, report it, and again.
#pragma once

#include "common/protocol/link.h"
#include "searches/search.h"
#include "worker/devices.h"

typedef struct {
    Link *link;
    SearchTable searches;
    const DeviceList *devices;
    const char *kernel; // see ScanOptions
    const char *spool;  // see Spool
    Key identity;
    Text name;
    int64_t job;            // work on this job only; 0 for any
    bool exit_when_idle;    // finish once no work is open or leased to anyone
    double leasing_seconds; // take no new lease after this long, then finish; 0 for no limit
    const Flag *interrupt;  // makes worker_start give up
    Log log;
} WorkerConfig;

typedef struct Worker Worker;

// Tests each device, delivers the results of an earlier run, and starts the threads.
Worker *worker_start(const WorkerConfig *config, Error *error);

// Waits up to `seconds`. True once every device has finished or failed.
bool worker_wait(Worker *worker, double seconds);

// Hands in what is finished of each unit, gives back the rest and frees the worker, within two
// seconds. False if a device had failed.
bool worker_stop(Worker *worker, Error *error);

// The version and toolkit, as the coordinator records them.
Text worker_build(void);
