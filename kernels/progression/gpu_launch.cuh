// One launch of the GPU sweeper: some classes of a sweep, each cut into segments.
#pragma once

#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/arith/power.h"
#include "kernels/progression/roots.h"
}

// A block sieves and tests one segment. Two blocks share a multiprocessor, so that while one
// sieves, the other keeps the arithmetic units busy.
constexpr uint32_t BLOCK_THREADS = 512, BLOCK_WARPS = BLOCK_THREADS / 32, BLOCKS_PER_SM = 2;

// A warp queues at most this many survivors from each lane at a time, and tests a batch at a time.
constexpr uint32_t QUEUE_TAKE = 10, BATCH = 32 * POWER_LANES, QUEUE = 32 * QUEUE_TAKE + BATCH;

// The primes from 13 to 127 are not struck but copied, from tables of their multiples. Every launch
// has at least those. A table is a segment long, from any of a prime's starting points. The last is
// blank, for a prime that must not sieve.
constexpr uint32_t PATTERN_PRIMES = 26, PATTERN_BITS = 8 * sizeof(uint4);
constexpr uint32_t PATTERN_LENGTH = (1 << POWER_INDEX_BITS) / PATTERN_BITS + 128;

constexpr size_t block_shared_bytes(uint32_t segment_bits) {
    return segment_bits / 8 + BLOCK_WARPS * QUEUE * sizeof(uint16_t);
}

// The launch's classes, as positions in the list of open ones.
struct ClassGroup {
    uint32_t first, count;
    uint32_t *bitmap; // where the large primes strike: `segments` segments for each class
};

// What a kernel is given. Small primes strike a segment in shared memory. Large primes, which would
// mostly miss a segment, strike a bitmap in the L2 cache one launch ahead.
struct SieveArguments {
    u128 first, step;
    uint64_t count, sweep;
    uint32_t segment_bits, segments, class_bits;
    uint32_t small_count, prime_count; // there are large primes if these differ
    const Root *roots;
    const uint4 *patterns;
    const uint16_t *classes;
    ClassGroup now, ahead;
    uint32_t large_rounds; // how many large primes each thread strikes for `ahead`
    uint32_t large_burst;  // and how many of them before each batch of tests
    uint32_t tag_mask;     // the low word of tags_mask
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
// calls this together. The roots stream past the cache, which the bitmaps need.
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
