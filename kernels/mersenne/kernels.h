// The Mersenne kernels, on each kind of device. Each gives the low 64 bits of (2^p - 1) mod q.
#pragma once

#include "kernels/progression/sweep.h"

Sweeper *mersenne_open_cpu(const Device *device, Error *error);
Sweeper *mersenne_open_gpu(const Device *device, Error *error); // only in a build with CUDA
