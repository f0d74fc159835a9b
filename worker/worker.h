// A worker does the same thing on each of its devices, again and again: it leases a unit from the
// coordinator, scans it, and reports the result. Its files, from top to bottom:
//
//     worker.c          starts and stops the devices, which devices.c has chosen
//     device_threads.h  what one device's three threads share
//     network_thread.c  asks for leases, sends heartbeats and delivers results
//     scan_thread.c     scans each lease, through device_runner.c
//     saver_thread.c    writes each result to the disk before it is sent
//     device_runner.c   scans a lease in blocks, once selftest.c has passed the device
//     spool.c           keeps results until they are acknowledged, in state_folder.c's folder
//     summary.c         announces what a result found, and puts the credit into words
//     temperature.c     reads a GPU's temperature; cooling.c rests a card that is too hot
//     client.c          calls the coordinator over HTTP; backoff.c says when to try again
//
// offline/ scans leases that come in files, for a machine with no network.
#pragma once

#include "common/protocol/link.h"
#include "searches/search.h"
#include "worker/devices.h"

typedef struct {
    Link *link;
    SearchTable searches;
    DeviceList *devices; // worker_start leaves only those that work in this list.
    const char *kernel;  // This is passed on as ScanOptions.kernel.
    const char *spool;   // This is passed on as Spool.folder.
    Key identity;
    Text name;
    int64_t job;            // The worker takes this job only, or any if this is 0.
    bool exit_when_idle;    // It finishes once no work is open or leased to anyone.
    double leasing_seconds; // After this long it takes no new lease, and finishes. 0 is no limit.
    unsigned max_celsius;   // A card rests while it is hotter than this. 0 is no limit.
    const Flag *interrupt;  // Raising this makes worker_start give up.
    bool has_live_lines;    // The caller shows each device's status, so units are not logged.
    Log log;
} WorkerConfig;

typedef struct Worker Worker;

// Tests each device, delivers the results of an earlier run, and starts the threads.
Worker *worker_start(const WorkerConfig *config, Error *error);

// Waits up to `seconds`, and returns true once every device has finished or failed.
bool worker_wait(Worker *worker, double seconds);

typedef struct {
    Text job; // This is the job's title. It is empty while the device has no work.
    const char *work_unit;
    double rate, ghz_days_per_work;
    Text
        credit; // This is the device's credit so far, in words. It is empty until its first result.
} DeviceStatus;

DeviceStatus worker_device_status(Worker *worker, size_t device);

// Delivers what is finished of each unit, gives back the rest and frees the worker, all within two
// seconds. Returns false if a device had failed.
bool worker_stop(Worker *worker, Error *error);

// Returns this program's version and toolkit, as the coordinator records them.
Text worker_build(void);
