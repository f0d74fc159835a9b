// A device runner scans leases on one device. It holds the device's open scanner, and measures its
// speed at each search. Both `divvy work` and `divvy batch compute` scan through it.
#pragma once

#include "common/protocol/message.h"
#include "searches/search.h"
#include "worker/cooling.h"

// A speed sums the work and the seconds of recent blocks. Each block counts half as much as the
// next.
typedef struct {
    double work, seconds;
} Speed;

typedef struct {
    Device device;
    SearchTable searches;
    const char *kernel;   // This is passed on as ScanOptions.kernel.
    const Search *search; // Only this search has an open scanner, to spare the GPU's memory.
    Scanner *scanner;
    Speed *speeds;   // There is one speed for each search.
    Cooling cooling; // The caller may open this, and the runner closes it.
} DeviceRunner;

// A watcher is called before each block, unless `call` is NULL. `ending` is true once the lease is
// within a few seconds of its end.
typedef struct {
    void (*call)(void *context, const Search *search, LeaseProgress progress, bool ending);
    void *context;
} ScanWatcher;

// Runs the self-test of every kernel that the device has, for every search. The caller closes the
// runner whatever happens.
bool device_runner_open(DeviceRunner *runner, const Device *device, SearchTable searches,
                        const char *kernel, Error *error);
void device_runner_close(DeviceRunner *runner);

// Scans a lease of `job`, and always fills in a result that can be sent. The result covers a prefix
// of the lease if `cancel` was raised or the hits grew too many, and nothing if the device failed.
bool device_runner_scan(DeviceRunner *runner, const Job *job, const Lease *lease,
                        const Flag *cancel, ScanWatcher watcher, Result *result, Error *error);
