// One device at work: its open scanner, its measured speed, and scanning a lease in blocks.
#pragma once

#include "common/protocol/message.h"
#include "searches/search.h"

// Work and seconds of the recent blocks, with the older ones fading.
typedef struct {
    double work, seconds;
} Speed;

typedef struct {
    Device device;
    SearchTable searches;
    const char *kernel;   // see ScanOptions
    const Search *search; // whose scanner is open: one at a time, to spare the GPU's memory
    Scanner *scanner;
    Speed *speeds; // for each search
} DeviceRunner;

// Called before each block. `ending` is true once the lease is within a few seconds of its end.
typedef struct {
    void (*call)(void *context, const Search *search, LeaseProgress progress, bool ending);
    void *context;
} ScanWatcher;

// Runs the self-test of every kernel of every search. Close the runner whatever happens.
bool device_runner_open(DeviceRunner *runner, const Device *device, SearchTable searches,
                        const char *kernel, Error *error);
void device_runner_close(DeviceRunner *runner);

// Always fills in a result that can be sent. It is a prefix if the flag was raised or the hits grew
// too many, and empty if the device failed.
bool device_runner_scan(DeviceRunner *runner, const Job *job, const Lease *lease,
                        const Flag *cancel, ScanWatcher watcher, Result *result, Error *error);
