// Trial factoring of Fibonacci numbers on a GPU (see trial.h). A launch covers several indices of a
// batch, and gives each index the same number of blocks.
#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/fibonacci_primes/trial.h"
}

#include "kernels/fibonacci_primes/ladder.h"

namespace {

constexpr uint32_t THREADS = TRIAL_BLOCK_THREADS;

template <bool FP64>
__global__ void __launch_bounds__(THREADS) try_divisors(IndexTrial *trials, uint32_t blocks_each) {
    IndexTrial *trial = trials + blockIdx.x / blocks_each;
    uint32_t slice = (blockIdx.x % blocks_each * THREADS + threadIdx.x) / WARP;
    SliceResult result =
        ladder_slice(FP64, trial, slice, blocks_each * THREADS / WARP, threadIdx.x % WARP);
    if (result.tested) atomicAdd(&trial->tested, result.tested);
    if (result.least != UINT32_MAX) atomicMin(&trial->least, result.least);
}

struct GpuFactorer : TrialFactorer {
    int device;
    uint32_t multiprocessors;
    GpuBuffer<IndexTrial> trials;
};

cudaError_t run_batch(GpuFactorer &self, const TrialBatch &batch) {
    const auto [per_launch, blocks_each] = trial_launch_shape(&batch, self.multiprocessors);
    TRY(cudaSetDevice(self.device));
    TRY(self.trials.fill(batch.trials, batch.count));
    for (size_t first = 0; first < batch.count; first += per_launch) {
        const uint32_t blocks = (uint32_t)LESSER(per_launch, batch.count - first) * blocks_each;
        if (batch.fp64)
            try_divisors<true><<<blocks, THREADS>>>(self.trials.items + first, blocks_each);
        else
            try_divisors<false><<<blocks, THREADS>>>(self.trials.items + first, blocks_each);
        TRY(cudaGetLastError());
        TRY(gpu_rest(batch.gentle));
    }
    return cudaMemcpy(batch.trials, self.trials.items, batch.count * sizeof(IndexTrial),
                      cudaMemcpyDeviceToHost);
}

bool run_gpu(TrialFactorer *base, const TrialBatch *batch, Error *error) {
    GpuFactorer &self = *static_cast<GpuFactorer *>(base);
    return gpu_succeeds(run_batch(self, *batch), self.device, error);
}

cudaError_t set_up(GpuFactorer &self, const cudaDeviceProp &card) {
    self.multiprocessors = (uint32_t)card.multiProcessorCount;
    self.run = run_gpu;
    return gpu_fp64_support(self.device, &self.fp64);
}

} // namespace

TrialFactorer *trial_open_cuda(const Device *device, Error *error) {
    return gpu_open(device, set_up, error);
}
