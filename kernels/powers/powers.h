// The kernels for 2^p - 1 and 2^p + 1, on each kind of device.
#pragma once

#include "kernels/progression/sweep.h"

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Sweeper *powers_open_kernels(const Device *device, Error *error);
Sweeper *powers_open_cpu(const Device *device, Error *error);
Sweeper *powers_open_cuda(const Device *device, Error *error);
