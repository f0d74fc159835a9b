// The table of back ends, which says what kinds of device this program can scan on, and finds them.
// It is the only header of kernels/ that code outside kernels/ and the scan files may include.
//
// docs/architecture.md lists the steps that add a back end.
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"

// The functions are NULL if this build leaves the back end out.
typedef struct {
    const char *name; // The word that --device takes, before any colon.

    // Fills in up to `most` devices, for most > 0, and returns how many. If there are none, `why`
    // gives the cause. Its kind is ERROR_MISSING if the machine shows no sign of having any,
    // ERROR_INPUT if its driver will never do, and ERROR_SYSTEM if the driver may yet start.
    size_t (*list)(Device *devices, size_t most, Error *why);

    // Says whether this build can scan on a listed device now. If not, `why` gives the cause and
    // the cure, with the kind ERROR_INPUT if that will not change. This is NULL if it always can.
    bool (*check)(const Device *device, Error *why);

    // Returns the name and version of what the kernels were built with, as "CUDA 13.0".
    Text (*toolkit)(void);

    const char *if_absent; // What to tell a user who asks for a back end that was left out.
} Backend;

extern const Backend BACKENDS[BACKEND_COUNT];

// Calls the back end's `list`, or explains that this build lacks the back end.
size_t backend_list(const Backend *backend, Device *devices, size_t most, Error *why);

// Describes the CPU as a device with this many threads.
Device backend_cpu_device(unsigned threads);

// Names the toolkits of this build, as "CUDA 13.0" or "CPU only".
Text backends_toolkits(void);

// The rest is for the tables in kernels/. IF_CUDA wraps a function that is defined in a .cu file.
#ifdef DIVVY_CUDA
#define IF_CUDA(function) function
#else
#define IF_CUDA(function) NULL
#endif

// Calls the function for the device's back end in a search's table of openers. The entry is NULL if
// the search has no kernels for that back end.
#define BACKEND_OPEN(openers, device, error)                                                       \
    ((openers)[(device)->backend]                                                                  \
         ? (openers)[(device)->backend](device, error)                                             \
         : FAIL_NULL(error, ERROR_INPUT, "this search has no kernels for %s",                      \
                     (device)->name.text))

// kernels/gpu.cu defines these.
size_t cuda_list(Device *devices, size_t most, Error *why);
bool cuda_check(const Device *device, Error *why);
Text cuda_toolkit(void);

// kernels/opencl/devices.c and floats.c define these.
size_t opencl_list(Device *devices, size_t most, Error *why);
bool opencl_check(const Device *device, Error *why);
