// Chooses the devices that a worker scans on, as the option --device names them.
#pragma once

#include "common/base/log.h"
#include "kernels/backends.h"

enum { MAX_DEVICES = 64 };

typedef struct {
    Device device;
    Error why; // This gives the cause and the cure.
} SkippedDevice;

typedef struct {
    Device items[MAX_DEVICES];
    size_t count;
    Error no_gpu;         // This says why "auto" chose the CPU. Otherwise its kind is ERROR_NONE.
    bool is_gpu_expected; // The machine has a GPU's driver, so that choice deserves a warning.
    SkippedDevice skipped[MAX_DEVICES]; // These were asked for, but cannot be used.
    size_t skipped_count;
} DeviceList;

// The choice is auto, gpu, gpu:N, cpu or cpu:THREADS. A GPU that cannot be used is skipped. If none
// is left, only auto falls back to the CPU, and not while a card is merely busy or full. `gentle`
// is copied to each device. The error's kind is ERROR_MISSING if there is no driver.
bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error);

// Does the same with another table in the place of BACKENDS.
bool devices_choose_among(DeviceList *devices, const Backend *backends, const char *choice,
                          Error *error);

// Logs each GPU that was skipped, and why "auto" settled for the CPU if it did.
void devices_log_choice(const DeviceList *devices, const Log *log);

// Logs that the work goes on without a device.
void devices_log_skipped(const Device *device, const Error *why, const Log *log);

// Names the devices in a few words, as "gpu:0 (NVIDIA H100)" or "4 GPUs".
Text devices_text(const DeviceList *devices);
