// The trimod search's two GPU sieves, both over the odd numbers. One lists the primes of a window,
// and the other fills the period table (period.h) from each number's least prime factor.
#pragma once

#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/trimod/batch.h"
}

// A block sieves 32 KiB of shared memory, which any card has.
constexpr uint32_t SIEVE_THREADS = 512, SEGMENT_WORDS = 8192, SEGMENT_BITS = 32 * SEGMENT_WORDS;

// At most this many numbers are sieved at once. Their bitmap, of 8 MiB, stays in a large L2 cache.
constexpr uint32_t WINDOW_NUMBERS = 1 << 27;

// The odd primes below SEGMENT_BITS, in order. A whole block strikes each of the first `by_block`,
// a warp each of those up to `by_warp`, and a thread each of the rest.
struct SmallPrimes {
    const uint32_t *items;
    uint32_t by_block, by_warp, count;
};

// Calls strike(position, q) for each multiple of each prime among the `length` positions from
// `origin`. start_of(i, q) is the first position that the i-th prime strikes at all, and `rank`
// numbers the block's threads in any order.
template <typename Start, typename Strike>
__device__ void strike_segment(const SmallPrimes &primes, uint32_t origin, uint32_t length,
                               uint32_t rank, Start start_of, Strike strike) {
    auto strike_prime = [&](uint32_t i, uint32_t member, uint32_t team) {
        uint32_t q = primes.items[i], start = start_of(i, q);
        uint32_t at = start >= origin ? start - origin : q - 1 - (origin - start - 1) % q;
        for (at += member * q; at < length; at += team * q) strike(at, q);
    };
    for (uint32_t i = 0; i < primes.by_block; i++) strike_prime(i, rank, SIEVE_THREADS);
    for (uint32_t i = primes.by_block + threadIdx.x / 32; i < primes.by_warp;
         i += SIEVE_THREADS / 32) {
        __syncwarp();
        strike_prime(i, threadIdx.x % 32, 32);
    }
    for (uint32_t i = primes.by_warp; i < primes.count; i += SIEVE_THREADS) {
        __syncwarp();
        if (i + threadIdx.x < primes.count) strike_prime(i + threadIdx.x, 0, 1);
    }
}

// Bit n of a window stands for first + 2n.
struct SieveWindow {
    uint64_t first;
    uint32_t bits;
    bool has_two;
    SmallPrimes small;
    uint32_t *starts; // The first bit that each small prime strikes.
    const uint32_t *large;
    uint32_t large_count;
    uint32_t *bitmap; // The large primes strike here. It is all clear between windows.
    uint32_t *primes, *count, capacity;
    uint32_t *overflowed;
};

// Finds where each prime starts, which is never below its square. A large prime would miss most
// segments, so it strikes the whole window here.
__global__ void place_primes(const IN_PLACE SieveWindow w) {
    uint32_t i = blockIdx.x * SIEVE_THREADS + threadIdx.x;
    if (i >= w.small.count + w.large_count) return;
    uint32_t q = i < w.small.count ? w.small.items[i] : __ldcs(w.large + (i - w.small.count));
    uint64_t square = (uint64_t)q * q, ahead = square - w.first;
    if (square < w.first) {
        ahead = q - 1 - (w.first - 1) % q;
        ahead += ahead % 2 * q;
    }
    uint64_t at = LESSER(ahead / 2, (uint64_t)w.bits);
    if (i < w.small.count)
        w.starts[i] = (uint32_t)at;
    else
        for (; at < w.bits; at += q) atomicOr(w.bitmap + at / 32, 1U << at % 32);
}

// Returns the word that the sieve starts from at `bit`. The large primes' strikes, the number 1 and
// any bits past the window's end are set in it.
__device__ uint32_t opening_word(const SieveWindow &w, uint32_t bit) {
    if (bit >= w.bits) return ~0U;
    uint32_t word = w.first == 1 && !bit;
    if (w.bits - bit < 32) word |= ~0U << (w.bits - bit);
    if (w.large_count) word |= w.bitmap[bit / 32], w.bitmap[bit / 32] = 0;
    return word;
}

// Appends the low 32 bits of each prime in a segment to the list, in no particular order.
__global__ __launch_bounds__(SIEVE_THREADS) void list_primes(const IN_PLACE SieveWindow w) {
    __shared__ uint32_t struck[SEGMENT_WORDS];
    const uint32_t origin = blockIdx.x * SEGMENT_BITS, lane = threadIdx.x % 32;
    for (uint32_t i = threadIdx.x; i < SEGMENT_WORDS; i += SIEVE_THREADS)
        struck[i] = opening_word(w, origin + 32 * i);
    __syncthreads();
    // Spreading a warp's strikes of a tiny prime keeps them out of each other's words and banks.
    strike_segment(
        w.small, origin, min(SEGMENT_BITS, w.bits - origin),
        lane * (SIEVE_THREADS / 32) + threadIdx.x / 32,
        [&](uint32_t i, uint32_t) { return w.starts[i]; },
        [&](uint32_t at, uint32_t) { atomicOr(struck + at / 32, 1U << at % 32); });
    __syncthreads();

    const bool has_two = w.has_two && !origin && !threadIdx.x;
    uint32_t mine = has_two;
    for (uint32_t i = threadIdx.x; i < SEGMENT_WORDS; i += SIEVE_THREADS)
        mine += __popc(~struck[i]);
    uint32_t through = mine;
    for (uint32_t step = 1; step < 32; step *= 2) {
        uint32_t before = __shfl_up_sync(~0U, through, step);
        if (lane >= step) through += before;
    }
    uint32_t slot = lane == 31 ? atomicAdd(w.count, through) : 0;
    slot = __shfl_sync(~0U, slot, 31) + through - mine;
    auto append = [&](uint32_t prime) {
        if (slot < w.capacity)
            w.primes[slot++] = prime;
        else
            *w.overflowed = 1;
    };
    if (has_two) append(2);
    for (uint32_t i = threadIdx.x; i < SEGMENT_WORDS; i += SIEVE_THREADS) {
        for (uint32_t alive = ~struck[i]; alive; alive &= alive - 1)
            append((uint32_t)w.first + 2 * (origin + 32 * i + __ffs((int)alive) - 1));
        __syncwarp();
    }
}

// Fills the table's entries from `first` up to `end`, from those before. It needs end <= 3 first +
// 1.
__global__ __launch_bounds__(SIEVE_THREADS) void fill_table(uint32_t *items, uint32_t first,
                                                            uint32_t end, SmallPrimes primes) {
    // Each number's least prime factor is kept less 1. So the greatest value means none, and wraps
    // to 0.
    __shared__ uint32_t least[SEGMENT_WORDS];
    const uint32_t origin = first + blockIdx.x * SEGMENT_WORDS;
    const uint32_t length = min(SEGMENT_WORDS, end - origin);
    for (uint32_t i = threadIdx.x; i < length; i += SIEVE_THREADS) least[i] = ~0U;
    __syncthreads();
    strike_segment(
        primes, origin, length, threadIdx.x, [](uint32_t, uint32_t q) { return q * q / 2; },
        [&](uint32_t at, uint32_t q) { atomicMin(least + at, q - 1); });
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < length; i += SIEVE_THREADS)
        items[origin + i] = period_entry(items, 2 * (origin + i) + 1, least[i] + 1);
}
