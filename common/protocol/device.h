// Something that scans: one GPU, or some CPU threads.
#pragma once

#include "common/base/text.h"

typedef struct {
    bool is_gpu;
    unsigned number; // the GPU's index, or the number of threads
    Text name;       // "gpu:0" or "cpu:8"
    Text model;
    Text details; // of a GPU: its generation, memory and driver
    Text driver;  // of a GPU: the version alone
    bool gentle;  // leave room for other programs
} Device;

// One of two functions. A build without CUDA has no GPUs, and need not have the first.
#ifdef DIVVY_CUDA
#define FOR_DEVICE(device, on_gpu, on_cpu) ((device)->is_gpu ? (on_gpu) : (on_cpu))
#else
#define FOR_DEVICE(device, on_gpu, on_cpu) (on_cpu)
#endif
