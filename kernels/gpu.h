// Finding GPUs. gpu.cu does it; gpu_absent.c answers in a build without CUDA.
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"

// Fills in up to `most` GPUs and returns how many. If there are none, `why` says why not.
size_t gpu_list(Device *devices, size_t most, Error *why);

// "CUDA 13.0", or "CPU only".
Text gpu_toolkit(void);
