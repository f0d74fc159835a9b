// From --device to the devices that it names.
#pragma once

#include "common/base/log.h"
#include "common/protocol/device.h"

enum { MAX_DEVICES = 64 };

typedef struct {
    Device items[MAX_DEVICES];
    size_t count;
    Error no_gpu; // why "auto" came down to the CPU; its kind is ERROR_NONE otherwise
} DeviceList;

// auto, gpu, gpu:N, cpu or cpu:THREADS. Only auto ever settles for the CPU.
bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error);

// If "auto" settled for the CPU, logs why.
void devices_log_fallback(const DeviceList *devices, const Log *log);

// Names the devices in a few words, as "gpu:0 (NVIDIA H100)" or "4 GPUs".
Text devices_text(const DeviceList *devices);
