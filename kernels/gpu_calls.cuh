// Calling the CUDA runtime: what every search's GPU code needs.
#pragma once

#include <cuda_runtime.h>

extern "C" {
#include "common/error.h"
}

// Lets a kernel take a parameter's address without making a copy, where CUDA can do that.
#if CUDART_VERSION >= 11070 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

// Returns a call's status from the function around it, unless that is success.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t status = (cudaError_t)(call);                                                  \
        if (status != cudaSuccess) return status;                                                  \
    } while (0)

// Selects a GPU, and has the host sleep rather than spin while it waits for it.
inline cudaError_t gpu_start(int device, cudaDeviceProp *card) {
    TRY(cudaSetDevice(device));
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    return cudaGetDeviceProperties(card, device);
}

inline void gpu_report(cudaError_t status, int device, Error *error) {
    const char *cure = status == cudaErrorNoKernelImageForDevice
                           ? " (rebuild without CUDA_ARCH, or with this card's)"
                       : status == cudaErrorMemoryAllocation
                           ? " (close other programs that use the card)"
                           : "";
    error_set(error, ERROR_SYSTEM, "gpu:%d failed: %s%s", device, cudaGetErrorString(status), cure);
}
