// Chooses the devices that a worker scans on, as the option --device names them.
#pragma once

#include "common/base/log.h"
#include "common/protocol/device.h"

enum { MAX_DEVICES = 64 };

typedef struct {
    Device items[MAX_DEVICES];
    size_t count;
    Error no_gpu; // This says why "auto" chose the CPU. Otherwise its kind is ERROR_NONE.
} DeviceList;

// The choice is auto, gpu, gpu:N, cpu or cpu:THREADS. Only auto falls back from the GPUs to the
// CPU. `gentle` is copied to each device.
bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error);

// If "auto" settled for the CPU, logs why.
void devices_log_fallback(const DeviceList *devices, const Log *log);

// Names the devices in a few words, as "gpu:0 (NVIDIA H100)" or "4 GPUs".
Text devices_text(const DeviceList *devices);
