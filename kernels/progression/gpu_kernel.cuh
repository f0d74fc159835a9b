// The GPU kernel: a block sieves one segment in shared memory, then its warps test the survivors.
//
// It is a template over the test, a struct that is passed by value and has
//     Base base(u128 first, u128 stride) const;
//     void residues(const Base &, const uint32_t *index, uint64_t *residues) const;
#pragma once

#include "kernels/progression/gpu_launch.cuh"

// The primes below 4096 strike a segment often enough for a whole warp to share each.
constexpr uint32_t WARP_PRIMES = 559, ALL_LANES = 0xffffffff;

struct Segment {
    uint32_t open_class, start, bits;
    uint32_t *struck; // in shared memory
    __device__ uint32_t words() const {
        return (bits + 31) / 32;
    }
};

// The first bit of the segment that small prime i strikes, or ROOT_NEVER.
static __device__ __forceinline__ uint32_t first_strike(const SieveArguments &a, const Segment &s,
                                                        uint32_t i, uint32_t prime) {
    uint32_t in_class = root_in_class(a.roots[i], prime, s.open_class);
    uint32_t at = in_class - s.start % prime;
    return in_class == ROOT_NEVER ? ROOT_NEVER : min(at, at + prime);
}

// The bits that a prime below 64 strikes in one word.
template <uint32_t Prime>
static __device__ __forceinline__ uint32_t pattern(uint32_t first, uint32_t word) {
    constexpr uint64_t multiples = 1 | 1ULL << Prime | (Prime < 32 ? 1ULL << 2 * Prime % 64 : 0);
    uint32_t shift = (first + word * (Prime - 32 % Prime)) % Prime;
    return __funnelshift_lc(0, first == ROOT_NEVER ? 0 : (uint32_t)multiples, shift);
}

// Starts the segment from the patterns and the large primes' strikes, which it wipes for reuse.
static __device__ __forceinline__ void lay_patterns(const SieveArguments &a, const Segment &s) {
    uint32_t f[PATTERN_PRIMES];
    uint32_t lane = threadIdx.x % 32, mine = min(lane, PATTERN_PRIMES - 1);
    uint32_t first = first_strike(a, s, mine, a.primes[mine]);
#pragma unroll
    for (uint32_t i = 0; i < PATTERN_PRIMES; i++) f[i] = __shfl_sync(ALL_LANES, first, (int)i);

    bool deep = a.prime_count > a.small_count;
    uint32_t *large = a.now.bitmap + (blockIdx.y * a.segments + blockIdx.x) * (a.segment_bits / 32);
    for (uint32_t w = threadIdx.x; w < (deep ? a.segment_bits / 32 : s.words());
         w += BLOCK_THREADS) {
        uint32_t word = deep ? __ldcg(large + w) : 0;
        if (deep) __stcg(large + w, 0U);
        s.struck[w] = word | pattern<13>(f[0], w) | pattern<17>(f[1], w) | pattern<19>(f[2], w) |
                      pattern<23>(f[3], w) | pattern<29>(f[4], w) | pattern<31>(f[5], w) |
                      pattern<37>(f[6], w) | pattern<41>(f[7], w) | pattern<43>(f[8], w) |
                      pattern<47>(f[9], w) | pattern<53>(f[10], w) | pattern<59>(f[11], w) |
                      pattern<61>(f[12], w);
    }
}

static __device__ __forceinline__ void strike_small(const SieveArguments &a, const Segment &s) {
    uint32_t lane = threadIdx.x % 32, words = s.words(), shared = min(WARP_PRIMES, a.small_count);
    // Lane n takes every 32nd multiple from the nth, so it sets the same bit of every word it
    // visits.
    for (uint32_t i = PATTERN_PRIMES + threadIdx.x / 32; i < shared; i += BLOCK_WARPS) {
        uint32_t prime = a.primes[i], at = first_strike(a, s, i, prime) + lane * prime;
        for (uint32_t w = at / 32; w < words; w += prime) atomicOr(s.struck + w, 1U << at % 32);
    }
    for (uint32_t i = shared + threadIdx.x; i < a.small_count; i += BLOCK_THREADS) {
        uint32_t prime = a.primes[i];
#pragma unroll 1
        for (uint32_t at = first_strike(a, s, i, prime); at < s.bits; at += prime)
            atomicOr(s.struck + at / 32, 1U << at % 32);
    }
}

// A warp's share of the segment, and the queue that packs its survivors into full batches.
struct Survivors {
    uint16_t *queue;      // bits, counted from `origin`
    uint32_t origin, end; // the share, in bits
    uint32_t at, alive;   // this lane's word, by its first bit, and the survivors still in it
    uint32_t queued, walked;

    __device__ Survivors(const Segment &s, uint16_t *queues) : alive(0), queued(0), walked(0) {
        uint32_t warp = threadIdx.x / 32;
        queue = queues + warp * QUEUE;
        origin = s.words() * warp / BLOCK_WARPS * 32;
        end = min(s.words() * (warp + 1) / BLOCK_WARPS * 32, s.bits);
        at = origin + threadIdx.x % 32 * 32 - 1024;
    }

    __device__ bool any_unread() const {
        return __any_sync(ALL_LANES, alive || at + 1024 < end);
    }

    // Needs queued < BATCH, and then cannot overflow however few bits the sieve struck.
    __device__ void refill(const Segment &s) {
        if (!alive && at + 1024 < end) {
            at += 1024;
            uint32_t in_range = ALL_LANES >> (32 - min(end - at, 32U));
            walked += (uint32_t)__popc(in_range);
            alive = ~s.struck[at / 32] & in_range;
        }
        uint32_t mine = min((uint32_t)__popc(alive), QUEUE_TAKE), upto = mine;
#pragma unroll
        for (uint32_t distance = 1; distance < 32; distance *= 2) {
            uint32_t below = __shfl_up_sync(ALL_LANES, upto, distance);
            if (threadIdx.x % 32 >= distance) upto += below;
        }
#pragma unroll 1
        for (uint32_t slot = queued + upto - mine; slot < queued + upto; slot++) {
            uint32_t bit = 31 - (uint32_t)__clz((int)alive);
            queue[slot] = (uint16_t)(at - origin + bit);
            alive ^= 1U << bit;
        }
        queued += __shfl_sync(ALL_LANES, upto, 31);
        __syncwarp();
    }
};
static_assert((1 << POWER_INDEX_BITS) / BLOCK_WARPS + 32 <= 1 << 16, "a share must fit the queue");

template <class Test>
static __device__ __forceinline__ void test_batch(const SieveArguments &a, const Test &test,
                                                  const typename Test::Base &base, const Tags &tags,
                                                  const Segment &s, Survivors &survivors) {
    uint32_t lane = threadIdx.x % 32, taken = min(survivors.queued, BATCH), index[POWER_LANES];
    survivors.queued -= taken;
#pragma unroll
    for (uint32_t i = 0; i < POWER_LANES; i++)
        index[i] =
            survivors.origin + survivors.queue[survivors.queued + min(lane + 32 * i, taken - 1)];
    __syncwarp();
    uint64_t residues[POWER_LANES];
    test.residues(base, index, residues);
#pragma unroll
    for (uint32_t i = 0; i < POWER_LANES; i++) {
        if (!tags_match(&tags, residues[i]) || lane + 32 * i >= taken) continue;
        uint64_t slot = atomicAdd((unsigned long long *)&a.harvest->match_count, 1);
        uint64_t offset = s.open_class + (uint64_t)WHEEL * (s.start + index[i]);
        if (slot < MAX_MATCHES) a.harvest->matches[slot] = {a.sweep, offset, residues[i]};
    }
}

template <class Test>
static __global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_PER_SM)
    sieve_and_test(const __grid_constant__ SieveArguments a, const __grid_constant__ Test test) {
    extern __shared__ uint32_t shared[];
    __shared__ Tags tags;
    __shared__ typename Test::Base base;

    Segment s = {a.classes[a.now.first + blockIdx.y], blockIdx.x * a.segment_bits, 0, shared};
    uint32_t length = sweep_class_length(a.count, s.open_class);
    s.bits = length > s.start ? min(length - s.start, a.segment_bits) : 0;
    if (threadIdx.x == 0) {
        tags = a.tags;
        base = test.base(a.first + (s.open_class + (uint64_t)WHEEL * s.start) * a.step,
                         WHEEL * a.step);
    }
    lay_patterns(a, s);
    __syncthreads();
    strike_small(a, s);
    __syncthreads();

    // Between batches each thread strikes its share of the large primes for the next launch. The
    // arithmetic hides that traffic; a kernel of its own would find no registers free to run in.
    uint32_t threads = gridDim.x * gridDim.y * BLOCK_THREADS;
    uint32_t large =
        a.small_count + (blockIdx.y * gridDim.x + blockIdx.x) * BLOCK_THREADS + threadIdx.x;
    uint32_t large_end = a.ahead.count ? a.prime_count : 0;
    Survivors survivors(s, reinterpret_cast<uint16_t *>(shared + a.segment_bits / 32));
    for (;;) {
        while (survivors.queued < BATCH && survivors.any_unread()) survivors.refill(s);
        if (!survivors.queued) break;
        if (large < large_end) strike_large(a, a.ahead, large), large += threads;
        __syncwarp();
        test_batch(a, test, base, tags, s, survivors);
    }
    for (; large < large_end; large += threads) strike_large(a, a.ahead, large);

    uint32_t walked = survivors.walked;
    for (int distance = 16; distance; distance /= 2)
        walked += __shfl_xor_sync(ALL_LANES, walked, distance);
    if (threadIdx.x % 32 == 0) atomicAdd((unsigned long long *)&a.harvest->walked, walked);
}

// The body of a GpuTest.
template <class Test> static int launch_test(const Test &test, const GpuLaunch *launch) {
    const SieveArguments &a = launch->arguments;
    size_t shared_bytes = block_shared_bytes(a.segment_bits);
    cudaError_t status = cudaFuncSetAttribute(
        sieve_and_test<Test>, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared_bytes);
    if (status != cudaSuccess) return status;
    dim3 grid(a.segments, a.now.count);
    sieve_and_test<<<grid, BLOCK_THREADS, shared_bytes, launch->stream>>>(a, test);
    return cudaGetLastError();
}
