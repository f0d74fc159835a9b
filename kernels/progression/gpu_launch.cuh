// The shape and the arguments of one launch of CUDA's sweeper, which the host code (gpu.cu) and the
// kernel (gpu_kernel.cuh) share. layout.h says how a sweep is cut into launches.
#pragma once

#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/progression/layout.h"
#include "kernels/progression/roots.h"
}

// A block sieves and tests one segment. Two blocks share a multiprocessor, so that while one
// sieves, the other keeps the arithmetic units busy. Other block sizes are no faster on an H100.
constexpr uint32_t BLOCK_THREADS = 512, BLOCK_WARPS = BLOCK_THREADS / 32, BLOCKS_PER_SM = 2;

// A warp queues at most QUEUE_TAKE survivors from each lane at a time, and tests at most
// LARGEST_BATCH at a time.
constexpr uint32_t QUEUE_TAKE = 7, LARGEST_BATCH = 64, QUEUE = 32 * QUEUE_TAKE + LARGEST_BATCH;

static_assert(PATTERN_BITS == 8 * sizeof(uint4), "an entry of a table is read in one load");

constexpr size_t block_shared_bytes(uint32_t segment_bits) {
    return segment_bits / 8 + BLOCK_WARPS * QUEUE * sizeof(uint16_t);
}

struct ClassGroup : ClassRange {
    uint32_t *bitmap; // The large primes strike here. Each class has `segments` segments of it.
};

struct SieveArguments : SweepLayout {
    const Root *roots;
    const uint4 *patterns;
    const uint16_t *classes;
    // These are the classes of this launch, and of the next one on its stream.
    ClassGroup now, ahead;
    uint32_t large_end;   // The large primes before this one strike for `ahead`.
    uint32_t large_burst; // A thread strikes this many of them before each batch of tests.
    uint32_t tag_mask;    // The low word of tags_mask.
    Tags tags;
    SweepMatches *matches;
};

struct GpuLaunch {
    SieveArguments arguments;
    cudaStream_t stream;
};

static __device__ __forceinline__ Root as_root(uint4 words) {
    return {words.x, words.y, words.z, words.w};
}

// Strikes prime i, if there is one, into the bitmap of a group that is not empty. A whole warp
// calls this together. The roots are loaded as a stream, which leaves the cache to the bitmaps.
static __device__ __forceinline__ void strike_large(const SieveArguments &a,
                                                    const ClassGroup &group, uint32_t i) {
    Root root = i < a.prime_count ? as_root(__ldcs(reinterpret_cast<const uint4 *>(a.roots + i)))
                                  : root_never();
    uint32_t position = group.first, end = 0;
#pragma unroll 1
    do {
        uint32_t at = end + root_in_class(root, a.classes[position]);
        end += a.class_bits;
#pragma unroll 1
        for (; at < end; at += root.prime) atomicOr(group.bitmap + at / 32, 1U << at % 32);
        __syncwarp();
    } while (++position < group.first + group.count);
}
