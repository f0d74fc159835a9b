// Finds the devices of every OpenCL driver on the machine. They are numbered in the order in which
// the library lists the drivers, and each driver its devices.
#pragma once

#include "common/protocol/device.h"
#include "kernels/opencl/library.h"

typedef struct {
    cl_platform_id platform;
    cl_device_id id;
    cl_uint compute_units;
    size_t largest_group; // A work-group may have this many work-items.
    cl_ulong local_bytes;
    cl_device_fp_config floats;
    bool is_little_endian;
    unsigned version; // This is 12 for OpenCL C 1.2.
} OpenClDevice;

// Looks up a device that opencl_list has listed.
bool opencl_find_device(const OpenCl *cl, const Device *device, OpenClDevice *found, Error *error);
