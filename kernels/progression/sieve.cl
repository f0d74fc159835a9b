// OpenCL's sieve, in which a work-group strikes one segment of a class in local memory. The
// smallest primes are copied from tables, each of the next is struck by a team of work-items, and
// each of the rest by one. The host defines GROUP_SIZE and SEGMENT_BITS.
#pragma once

#include "kernels/progression/large_primes.cl"

// A team's members never wait for each other, so its size need not be that of the card's warps.
#define TEAM_SIZE LESSER(32, GROUP_SIZE)

typedef struct {
    uint32_t open_class, number; // The number is the segment's place in its class.
    uint32_t bits, words;
    __local uint32_t *struck;
} Segment;

PORTABLE uint32_t work_item(void) {
    return (uint32_t)get_local_id(0);
}

// Finds the entry of each table at which the segment starts.
PORTABLE void find_pattern_starts(Segment s, __global const uint4 *roots,
                                  __local uint32_t *starts) {
    for (uint32_t i = work_item(); i < PATTERN_PRIMES; i += GROUP_SIZE) {
        const uint32_t entry = root_in_segment(load_root(roots, i), s.open_class, s.number);
        starts[i] = min(i * PATTERN_LENGTH + entry, PATTERN_PRIMES * PATTERN_LENGTH);
    }
}

// Starts the segment from the tables. If the sweep is deep, it adds the segment's part of the large
// primes' bitmap, and wipes that for reuse.
PORTABLE void lay_patterns(Segment s, __global const uint4 *patterns,
                           __local const uint32_t *starts, bool is_deep, __global uint4 *large) {
    const uint32_t entries = ((is_deep ? SEGMENT_BITS : s.bits) + PATTERN_BITS - 1) / PATTERN_BITS;
    NO_UNROLL
    for (uint32_t at = work_item(); at < entries; at += GROUP_SIZE) {
        uint4 struck = 0;
        if (is_deep) struck = large[at], large[at] = 0;
#pragma unroll 13
        for (uint32_t i = 0; i < PATTERN_PRIMES; i++) struck |= patterns[starts[i] + at];
        ((__local uint4 *)s.struck)[at] = struck;
    }
}

PORTABLE void strike(Segment s, uint32_t at, uint32_t distance) {
    NO_UNROLL
    for (; at < s.bits; at += distance) atomic_or(s.struck + at / 32, 1U << at % 32);
}

PORTABLE void strike_small(Segment s, __global const uint4 *roots, uint32_t small_count) {
    const uint32_t team = work_item() / TEAM_SIZE, member = work_item() % TEAM_SIZE;
    NO_UNROLL
    for (uint32_t i = PATTERN_PRIMES + team; i < min(SHARED_PRIMES, small_count);
         i += GROUP_SIZE / TEAM_SIZE) {
        const Root root = load_root(roots, i);
        strike(s, root_in_segment(root, s.open_class, s.number) + member * root.prime,
               TEAM_SIZE * root.prime);
    }
    NO_UNROLL
    for (uint32_t i = SHARED_PRIMES + work_item(); i < small_count; i += GROUP_SIZE) {
        const Root root = load_root(roots, i);
        strike(s, root_in_segment(root, s.open_class, s.number), root.prime);
    }
}
