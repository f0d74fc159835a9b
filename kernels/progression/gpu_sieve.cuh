// The GPU's sieve, in which a whole block strikes one segment of a class in shared memory. The
// smallest primes are copied from tables, each of the next is struck by a warp, and each of the
// rest by a thread.
//
// Lanes leave a striking loop at different times. Left alone they would stay apart, and each would
// repeat the set-up for the next prime. So the outer loops are the same for all lanes, and end in a
// sync.
#pragma once

#include "kernels/progression/gpu_launch.cuh"

constexpr uint32_t ALL_LANES = 0xffffffff;

struct Segment {
    uint32_t open_class, start, bits;
    uint32_t *struck; // The segment's bitmap is in shared memory.
    __device__ uint32_t words() const {
        return (bits + 31) / 32;
    }
    __device__ uint32_t first_strike(Root root) const {
        return root_in_segment(root, open_class, blockIdx.x);
    }
};

static __device__ __forceinline__ Root load_root(const SieveArguments &a, uint32_t i) {
    return as_root(__ldg(reinterpret_cast<const uint4 *>(a.roots + i)));
}

// Starts the segment from the patterns and from the large primes' bitmap, which it wipes for reuse.
static __device__ __forceinline__ void lay_patterns(const SieveArguments &a, const Segment &s) {
    bool deep = a.prime_count > a.small_count;
    uint32_t length = ((deep ? a.segment_bits : s.bits) + PATTERN_BITS - 1) / PATTERN_BITS;

    // Lane i finds where the segment starts in pattern i.
    uint32_t mine = min(threadIdx.x % 32, PATTERN_PRIMES - 1);
    uint32_t start = min(mine * PATTERN_LENGTH + s.first_strike(load_root(a, mine)),
                         PATTERN_PRIMES * PATTERN_LENGTH);

    uint4 *large = reinterpret_cast<uint4 *>(a.now.bitmap) +
                   (blockIdx.y * a.class_bits + s.start) / PATTERN_BITS;
    // A warp stays whole past `length`, since a segment's room is a multiple of a warp's share.
#pragma unroll 1
    for (uint32_t at = threadIdx.x; __any_sync(ALL_LANES, at < length); at += BLOCK_THREADS) {
        uint4 struck = deep ? __ldcg(large + at) : uint4{};
        const uint4 *patterns = a.patterns + at;
        KEEP_IN_REGISTER("l", patterns);
        // With all the loads under way at once, the registers would not suffice.
#pragma unroll 9
        for (uint32_t i = 0; i < PATTERN_PRIMES; i++) {
            uint4 more = __ldg(patterns + __shfl_sync(ALL_LANES, start, (int)i));
            struck = {struck.x | more.x, struck.y | more.y, struck.z | more.z, struck.w | more.w};
        }
        reinterpret_cast<uint4 *>(s.struck)[at] = struck;
        if (deep) __stcg(large + at, uint4{});
    }
}

// The striking loops work on shared memory's own 32-bit addresses. Given a pointer, nvcc would
// derive the address again for every strike.
static __device__ __forceinline__ uint32_t shared_address(const Segment &s) {
    uint32_t address = (uint32_t)__cvta_generic_to_shared(s.struck);
    return __shfl_sync(ALL_LANES, address, 0);
}

static __device__ __forceinline__ void strike(uint32_t address, uint32_t bit) {
    asm volatile("red.shared.or.b32 [%0], %1;" : : "r"(address), "r"(bit) : "memory");
}

// Each lane finds one prime's first strike, and the warp then takes those primes in turn. Lane n
// strikes every 32nd multiple from the nth, so it sets the same bit of every word that it visits.
static __device__ __forceinline__ void strike_by_warps(const SieveArguments &a, const Segment &s) {
    uint32_t lane = threadIdx.x % 32, end = min(SHARED_PRIMES, a.small_count);
    uint32_t bitmap = shared_address(s), past = bitmap + 4 * s.words();
    for (uint32_t base = PATTERN_PRIMES; base < end; base += BLOCK_THREADS) {
        uint32_t i = base + lane * BLOCK_WARPS + threadIdx.x / 32;
        Root root = load_root(a, min(i, end - 1));
        uint32_t my_first = s.first_strike(root);
        uint32_t my_prime = my_first == ROOT_NEVER ? 0 : root.prime;
        for (uint32_t turn = 0; turn < 32 && base + turn * BLOCK_WARPS < end; turn++) {
            uint32_t prime = __shfl_sync(ALL_LANES, my_prime, (int)turn);
            uint32_t at = __shfl_sync(ALL_LANES, my_first, (int)turn) + lane * prime;
#pragma unroll 1
            for (uint32_t word = bitmap + at / 32 * 4; word < past; word += 4 * prime)
                strike(word, 1U << at % 32);
            __syncwarp();
        }
    }
}

static __device__ __forceinline__ void strike_by_threads(const SieveArguments &a,
                                                         const Segment &s) {
    uint32_t bitmap = shared_address(s);
    for (uint32_t base = SHARED_PRIMES; base < a.small_count; base += BLOCK_THREADS) {
        // Spare threads repeat the last prime, which does no harm.
        Root root = load_root(a, min(base + threadIdx.x, a.small_count - 1));
#pragma unroll 1
        for (uint32_t at = s.first_strike(root); at < s.bits; at += root.prime)
            strike(bitmap + at / 32 * 4, 1U << at % 32);
        __syncwarp();
    }
}

static __device__ __forceinline__ void sieve_segment(const SieveArguments &a, const Segment &s) {
    lay_patterns(a, s);
    __syncthreads();
    strike_by_warps(a, s);
    strike_by_threads(a, s);
    __syncthreads();
}
