// A device is what a worker scans on: one GPU, or some of the CPU's threads. This header only
// describes one. kernels/backends.h finds the devices that a machine has.
#pragma once

#include "common/base/text.h"

// A back end is a way of running kernels. The tables that have a row for each are in this order.
typedef enum { BACKEND_CPU, BACKEND_CUDA, BACKEND_OPENCL, BACKEND_COUNT } BackendId;

// These are the numbers that the makers of GPUs have on the PCI bus.
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE, VENDOR_INTEL = 0x8086 };

typedef struct {
    BackendId backend;
    unsigned number; // The GPU's index, or the number of threads.
    unsigned vendor;
    bool is_gpu; // OpenCL also has devices that are a CPU or a simulator.
    bool gentle; // The scan should leave room for other programs.
    Text name;   // The name that --device takes, as "gpu:0", "opencl:1" or "cpu:8".
    Text model;
    Text details; // A GPU's generation, memory and driver, or a CPU's threads, in words.
    Text driver;  // The version of a GPU's driver. It is empty for the CPU.
    Text bus_id;  // A card's address on the PCI bus, as "0000:3B:00.0". It may be empty.
} Device;
