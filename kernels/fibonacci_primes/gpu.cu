// Trial factoring on a GPU: one launch for all the indices of a scan.
#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/fibonacci_primes/trial.h"
}

#include "kernels/fibonacci_primes/ladder.h"

namespace {

// With a few dozen indices, this many blocks each fill the largest card.
constexpr uint32_t THREADS = 256, MOST_BLOCKS_EACH = 64;

template <bool FP64>
__global__ void __launch_bounds__(THREADS) try_divisors(IndexTrial *trials, uint32_t blocks_each) {
    IndexTrial *trial = trials + blockIdx.x / blocks_each;
    uint32_t slice = (blockIdx.x % blocks_each * THREADS + threadIdx.x) / WARP;
    SliceResult result =
        ladder_slice(FP64, trial, slice, blocks_each * THREADS / WARP, threadIdx.x % WARP);
    if (result.tested) atomicAdd(&trial->tested, result.tested);
    if (result.least != UINT32_MAX) atomicMin(&trial->least, result.least);
}

cudaError_t run(int device, bool fp64, IndexTrial *trials, size_t count) {
    // The last index is the deepest. Small ones would only start idle threads.
    uint32_t blocks_each = LESSER(trials[count - 1].depth / (64 * THREADS) + 1, MOST_BLOCKS_EACH);
    uint32_t blocks = (uint32_t)count * blocks_each;
    GpuBuffer<IndexTrial> on_card;
    TRY(cudaSetDevice(device));
    TRY(on_card.fill(trials, count));
    if (fp64)
        try_divisors<true><<<blocks, THREADS>>>(on_card.items, blocks_each);
    else
        try_divisors<false><<<blocks, THREADS>>>(on_card.items, blocks_each);
    TRY(cudaGetLastError());
    return cudaMemcpy(trials, on_card.items, count * sizeof *trials, cudaMemcpyDeviceToHost);
}

cudaError_t start(int device, bool *prefers_fp64) {
    cudaDeviceProp card;
    TRY(gpu_start(device, &card));
    return gpu_has_fast_fp64(device, prefers_fp64);
}

bool succeeds(cudaError_t status, unsigned device, Error *error) {
    if (status != cudaSuccess) gpu_report(status, (int)device, error);
    return status == cudaSuccess;
}

} // namespace

bool trial_open_gpu(unsigned device, bool *prefers_fp64, Error *error) {
    return succeeds(start((int)device, prefers_fp64), device, error);
}

bool trial_run_gpu(unsigned device, bool fp64, IndexTrial *trials, size_t count, Error *error) {
    return succeeds(run((int)device, fp64, trials, count), device, error);
}
