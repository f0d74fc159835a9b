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

// The longest class that the sieve's estimated quotients allow.
constexpr uint32_t MAX_CLASS_BITS = 1 << 28;

// The primes from 13 to 61 are applied as patterns; every launch has at least those.
constexpr uint32_t PATTERN_PRIMES = 13;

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
    uint32_t segment_bits, segments;
    uint32_t small_count, prime_count; // there are large primes if these differ
    const uint32_t *primes;
    const Root *roots;
    const uint16_t *classes;
    ClassGroup now, ahead;
    uint32_t large_rounds; // how many large primes each thread strikes for `ahead`
    Tags tags;
    Harvest *harvest;
};

struct GpuLaunch {
    SieveArguments arguments;
    cudaStream_t stream;
};

// Strikes prime i, if there is one, into a group's bitmap. A whole warp calls this together. The
// tables stream past the cache, which the bitmaps need.
static __device__ __forceinline__ void strike_large(const SieveArguments &a,
                                                    const ClassGroup &group, uint32_t i) {
    bool is_spare = i >= a.prime_count;
    i = min(i, a.prime_count - 1);
    uint32_t prime = __ldcs(a.primes + i);
    uint2 pair = __ldcs(reinterpret_cast<const uint2 *>(a.roots + i));
    uint32_t class_bits = a.segments * a.segment_bits, end = is_spare ? 0 : class_bits;
#pragma unroll 1
    for (uint32_t n = 0; n < group.count; n++) {
        uint32_t *bitmap = group.bitmap + n * (class_bits / 32);
        uint32_t at = root_in_class({pair.x, pair.y}, prime, a.classes[group.first + n]);
#pragma unroll 1
        for (; at < end; at += prime) atomicOr(bitmap + at / 32, 1U << at % 32);
        __syncwarp();
    }
}
