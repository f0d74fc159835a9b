// Sieving one segment in shared memory, by a whole block.
//
// Lanes leave a striking loop at different times, and on their own would go on apart, each
// repeating the set-up for the next prime. So the outer loops are the same for all lanes, and end
// in a sync.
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

// The first bit of the segment that a prime strikes, or ROOT_NEVER.
static __device__ __forceinline__ uint32_t first_strike(const Segment &s, Root root,
                                                        uint32_t prime) {
    uint32_t at = root_in_class(root, prime, s.open_class) - s.start % prime;
    return root.first == ROOT_NEVER ? ROOT_NEVER : min(at, at + prime);
}

// The same without a division, for a prime above 4096. A class has at most 2^28 bits, so the
// quotient is below 2^17, and its estimate is within 0.6 of it.
static __device__ __forceinline__ uint32_t first_strike_quickly(const Segment &s, Root root,
                                                                uint32_t prime) {
    float distance = __fmaf_rn((float)s.open_class, (float)root.per_class, -(float)s.start);
    uint32_t quotient = (uint32_t)__float2int_rn(__fdividef(distance, (float)prime));
    uint32_t at = root.first + s.open_class * root.per_class - s.start - quotient * prime;
    at = min(at, at + prime);
    return root.first == ROOT_NEVER ? ROOT_NEVER : min(at, at - prime);
}

// The bits that a prime below 64 strikes in one word.
template <uint32_t Prime>
static __device__ __forceinline__ uint32_t pattern(uint32_t first, uint32_t word) {
    constexpr uint64_t multiples = 1 | 1ULL << Prime | (Prime < 32 ? 1ULL << 2 * Prime % 64 : 0);
    uint32_t shift = (first + word * (Prime - 32 % Prime)) % Prime;
    return __funnelshift_lc(0, first == ROOT_NEVER ? 0 : (uint32_t)multiples, shift);
}

static __device__ __forceinline__ uint32_t patterns(const uint32_t *f, uint32_t w) {
    return pattern<13>(f[0], w) | pattern<17>(f[1], w) | pattern<19>(f[2], w) |
           pattern<23>(f[3], w) | pattern<29>(f[4], w) | pattern<31>(f[5], w) |
           pattern<37>(f[6], w) | pattern<41>(f[7], w) | pattern<43>(f[8], w) |
           pattern<47>(f[9], w) | pattern<53>(f[10], w) | pattern<59>(f[11], w) |
           pattern<61>(f[12], w);
}

// Starts the segment from the patterns and the large primes' strikes, which it wipes for reuse.
static __device__ __forceinline__ void lay_patterns(const SieveArguments &a, const Segment &s) {
    uint32_t mine = min(threadIdx.x % 32, PATTERN_PRIMES - 1), f[PATTERN_PRIMES];
    uint32_t first = first_strike(s, a.roots[mine], a.primes[mine]);
#pragma unroll
    for (uint32_t i = 0; i < PATTERN_PRIMES; i++) f[i] = __shfl_sync(ALL_LANES, first, (int)i);

    bool deep = a.prime_count > a.small_count;
    uint32_t *large = a.now.bitmap + (blockIdx.y * a.segments + blockIdx.x) * (a.segment_bits / 32);
    uint32_t words = deep ? a.segment_bits / 32 : s.words();
    for (uint32_t w = 4 * threadIdx.x; w < words; w += 4 * BLOCK_THREADS) {
        uint4 four = deep ? __ldcg(reinterpret_cast<uint4 *>(large + w)) : uint4{};
        *reinterpret_cast<uint4 *>(s.struck +
                                   w) = {four.x | patterns(f, w), four.y | patterns(f, w + 1),
                                         four.z | patterns(f, w + 2), four.w | patterns(f, w + 3)};
        if (deep) __stcg(reinterpret_cast<uint4 *>(large + w), uint4{});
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
    uint32_t lane = threadIdx.x % 32, end = min(WARP_PRIMES, a.small_count);
    uint32_t bitmap = shared_address(s), past = bitmap + 4 * s.words();
    for (uint32_t base = PATTERN_PRIMES; base < end; base += BLOCK_THREADS) {
        uint32_t i = base + lane * BLOCK_WARPS + threadIdx.x / 32,
                 my_prime = i < end ? a.primes[i] : 0;
        uint32_t my_first = i < end ? first_strike(s, a.roots[i], my_prime) : ROOT_NEVER;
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
    for (uint32_t base = WARP_PRIMES; base < a.small_count; base += BLOCK_THREADS) {
        // Spare threads repeat the last prime, which does no harm.
        uint32_t i = min(base + threadIdx.x, a.small_count - 1), prime = a.primes[i];
#pragma unroll 1
        for (uint32_t at = first_strike_quickly(s, a.roots[i], prime); at < s.bits; at += prime)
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
