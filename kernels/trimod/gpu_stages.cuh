// The GPU kernels that take a batch of primes through its stages (see batch.h). Each kernel reads
// the length of its queue from the card's memory, so the host need not know it. The grid is
// therefore fixed, and its warps stride through the queue.
#pragma once

#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/trimod/residue.h"
#include "kernels/trimod/stages.h"
}

constexpr uint32_t STAGE_THREADS = 256;

// Calls visit(position) with whole warps, so some positions are past `count`.
template <typename Visit> __device__ void for_positions(uint32_t count, Visit visit) {
    for (uint32_t at = blockIdx.x * STAGE_THREADS + threadIdx.x; at / 32 * 32 < count;
         at += gridDim.x * STAGE_THREADS)
        visit(at);
}

// The filter is a parameter so that its constants are operands, which cost no load.
template <bool FP64>
__global__ __launch_bounds__(STAGE_THREADS) void trial_kernel(const IN_PLACE PrimeBatch batch,
                                                              const IN_PLACE Stage stage,
                                                              const IN_PLACE TrialFilter filter) {
    for_positions(stage_count(&batch, &stage),
                  [&](uint32_t at) { stage_trial(FP64, &batch, &stage, &filter, at); });
}

template <bool FP64>
__global__ __launch_bounds__(STAGE_THREADS) void test_kernel(const IN_PLACE PrimeBatch batch,
                                                             const IN_PLACE Stage stage) {
    for_positions(stage_count(&batch, &stage),
                  [&](uint32_t at) { stage_test(FP64, &batch, &stage, at); });
}

template <bool FP64>
__global__ __launch_bounds__(STAGE_THREADS) void split_kernel(const IN_PLACE PrimeBatch batch,
                                                              const IN_PLACE Stage stage) {
    stage_split(FP64, &batch, &stage);
}

// The canary is counted here, from the residues that were really worked out.
template <bool FP64>
__global__ __launch_bounds__(STAGE_THREADS) void residue_kernel(const IN_PLACE PrimeBatch batch) {
    const uint32_t count = batch_count(&batch);
    uint32_t tested = 0;
    for_positions(count, [&](uint32_t at) {
        TowerMatch result;
        bool is_match;
        tower_residues(FP64, &batch, at, &result, &is_match);
        if (is_match && at < count) {
            unsigned long long slot = atomicAdd(&batch.matches->count, 1ULL);
            if (slot < MAX_MATCHES) batch.matches->items[slot] = result;
        }
        tested += __popc(__ballot_sync(~0U, at < count));
    });
    if (tested && threadIdx.x % 32 == 0)
        atomicAdd(&batch.matches->tested, (unsigned long long)tested);
}
