// Chooses the devices that a worker scans on, as the option --device names them.
#pragma once

#include "common/base/log.h"
#include "kernels/backends.h"
#include "searches/search.h"

enum { MAX_DEVICES = 64 };

typedef struct {
    Device device;
    Error why;        // This gives the cause and the cure.
    bool is_unwanted; // The device may well work, but "auto" has no use for it.
} SkippedDevice;

typedef struct {
    Device items[MAX_DEVICES];
    size_t count;
    bool is_automatic;
    Error no_gpu;         // This says why "auto" chose the CPU. Otherwise its kind is ERROR_NONE.
    bool is_gpu_expected; // The machine has a GPU's driver, so that choice deserves a warning.
    Error no_cuda; // This says why "auto" went to OpenCL for lack of CUDA, if that is a loss.
    SkippedDevice skipped[MAX_DEVICES]; // These were found, but are not used.
    size_t skipped_count;
} DeviceList;

// The choice is auto, or a back end's name with or without a number: gpu:N, opencl:N, cpu:THREADS.
// Auto takes each card once, through CUDA if it can and else through OpenCL. A GPU that cannot be
// used is skipped. If none is left, only auto falls back to the CPU, and not while CUDA finds a
// card merely busy or full. `gentle` is copied to each device. The error's kind is ERROR_MISSING if
// there is no driver.
bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error);

// Skips the chosen devices that have no kernels for a search. If none is left, auto falls back to
// the CPU, and any other choice fails.
bool devices_keep_for_search(DeviceList *devices, const Search *search, Error *error);

// Call this when the last of the chosen devices has failed to open, with the error `why`. If auto
// chose them, and all through OpenCL, this warns, chooses the CPU instead, and returns true. So a
// poor driver for a processor's built-in GPU does not keep the processor from working.
bool devices_give_up_opencl(DeviceList *devices, const Error *why, const Log *log);

// Does what devices_choose does, with another table in the place of BACKENDS.
bool devices_choose_among(DeviceList *devices, const Backend *backends, const char *choice,
                          Error *error);

// Logs each GPU that was skipped, and why "auto" settled for the CPU if it did.
void devices_log_choice(const DeviceList *devices, const Log *log);

// Logs that the work goes on without a device.
void devices_log_skipped(const Device *device, const Error *why, const Log *log);

// Names the devices in a few words, as "gpu:0 (NVIDIA H100)" or "4 GPUs".
Text devices_text(const DeviceList *devices);
