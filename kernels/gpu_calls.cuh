// What the host code of every .cu file needs from the CUDA runtime: checking calls, opening and
// closing a GPU, and memory and streams that free themselves.
#pragma once

#include <cuda_runtime.h>

#include <new>

extern "C" {
#include "common/base/clock.h"
#include "common/base/error.h"
#include "common/protocol/device.h"
#include "kernels/arith/word_choice.h"
}

// Lets a kernel take a parameter's address without making a copy, where CUDA can do that.
#if CUDART_VERSION >= 11070 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

// Makes the enclosing function return the call's status, unless the call succeeds.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t status = (cudaError_t)(call);                                                  \
        if (status != cudaSuccess) return status;                                                  \
    } while (0)

// Selects a GPU, and has the host sleep rather than spin while it waits for it.
inline cudaError_t gpu_start(int device, cudaDeviceProp *card) {
    cudaGetLastError(); // The first launch would otherwise report another card's failure.
    TRY(cudaSetDevice(device));
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    return cudaGetDeviceProperties(card, device);
}

// If `gentle` is set, waits for the queued launches to end, and then leaves the card idle for half
// as long as the wait took. Call it after every few milliseconds' worth of launches.
inline cudaError_t gpu_rest(bool gentle) {
    if (!gentle) return cudaSuccess;
    double began = clock_seconds();
    TRY(cudaDeviceSynchronize());
    clock_sleep((clock_seconds() - began) / 2);
    return cudaSuccess;
}

inline const char *gpu_cure(cudaError_t status) {
    if (status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable)
        return " (close other programs that use the card)";
    return " (see what nvidia-smi says of the card)";
}

// Turns a failure into an error that names the GPU and the cure.
inline bool gpu_succeeds(cudaError_t status, int device, Error *error) {
    if (status == cudaSuccess) return true;
    return FAIL(error, ERROR_SYSTEM, "gpu:%d failed: %s%s", device, cudaGetErrorString(status),
                gpu_cure(status));
}

// Every card has FP64, but GeForce cards run it at 1/32 or 1/64 of the single-precision rate, and
// so prefer integers.
inline cudaError_t gpu_fp64_support(int device, Fp64Support *fp64) {
    int slowdown = 0;
    TRY(cudaDeviceGetAttribute(&slowdown, cudaDevAttrSingleToDoublePrecisionPerfRatio, device));
    *fp64 = {true, slowdown <= 4};
    return cudaSuccess;
}

// An array in the card's memory, which is freed with its owner. It only grows, and when it grows
// its contents are lost.
template <typename T> struct GpuBuffer {
    T *items = nullptr;
    size_t capacity = 0;

    cudaError_t reserve(size_t count) {
        if (count <= capacity) return cudaSuccess;
        cudaFree(items);
        items = nullptr, capacity = 0;
        TRY(cudaMalloc(&items, count * sizeof(T)));
        capacity = count;
        return cudaSuccess;
    }

    cudaError_t fill(const T *from, size_t count) {
        TRY(reserve(count));
        return cudaMemcpy(items, from, count * sizeof(T), cudaMemcpyHostToDevice);
    }

    ~GpuBuffer() {
        cudaFree(items);
    }
};

// A stream that does not wait for the default one, and that is destroyed with its owner.
struct GpuStream {
    cudaStream_t handle = nullptr;

    cudaError_t create() {
        return cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking);
    }

    ~GpuStream() {
        if (handle) cudaStreamDestroy(handle);
    }
};

template <class Engine, class Interface> void gpu_close(Interface *interface) {
    Engine *self = static_cast<Engine *>(interface);
    cudaSetDevice(self->device);
    delete self;
}

// Opens a family's kernels on a GPU. An Engine derives from the family's C interface, which has a
// `close`, and adds an int `device` and members that free themselves. `set_up` is given a zeroed
// engine with those two filled in, and does the rest.
template <class Engine>
Engine *gpu_open(const Device *device, cudaError_t (*set_up)(Engine &, const cudaDeviceProp &),
                 Error *error) {
    Engine *self = new (std::nothrow) Engine();
    if (!self) return error_set(error, ERROR_SYSTEM, "out of memory"), nullptr;
    self->device = (int)device->number;
    self->close = gpu_close<Engine>;
    cudaDeviceProp card;
    if (gpu_succeeds(gpu_start(self->device, &card), self->device, error) &&
        gpu_succeeds(set_up(*self, card), self->device, error))
        return self;
    self->close(self);
    return nullptr;
}
