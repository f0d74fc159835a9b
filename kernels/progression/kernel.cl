// The OpenCL kernel of every search over an arithmetic progression. A work-group sieves one segment
// of a class in local memory (sieve.cl), and then its work-items test the survivors.
//
// Each work-item takes the bitmap's next unread word whenever it has used up its last. That keeps
// all of them busy with no queue, no barrier and no knowledge of the card's warps.
//
// A family's .cl file defines the type TestPlan and this function, and then includes this file. The
// candidates are first + index[i] * stride, for each of POWER_LANES lanes.
//     void test_residues(const TestPlan *plan, u128 first, u128 stride, const uint32_t *index,
//                        uint64_t *residues);
#pragma once

#include "kernels/progression/sieve.cl"

// The word of the bitmap that a work-item is reading.
typedef struct {
    uint32_t word, alive; // `alive` has a bit for each survivor that is still to be tested.
    uint32_t walked;      // The work-item has read this many bits in all.
} Reader;

// Takes the next survivor. Returns false, with the index 0, if the segment is used up, or in the
// rare case that a new word has no survivor.
PORTABLE bool take_survivor(Reader *reader, Segment s, __local uint32_t *next_word,
                            uint32_t *index) {
    if (!reader->alive) {
        reader->word = atomic_inc(next_word);
        if (reader->word < s.words) {
            const uint32_t bits = min(s.bits - 32 * reader->word, 32U);
            reader->alive = ~s.struck[reader->word] & UINT_MAX >> (32 - bits);
            reader->walked += bits;
        }
    }
    const bool is_real = reader->alive;
    const uint32_t bit = 31 - clz(reader->alive);
    reader->alive &= ~(1U << bit % 32);
    *index = is_real ? 32 * reader->word + bit : 0;
    return is_real;
}

// Adds to a count of two words, and returns what its lower word was.
PORTABLE uint32_t count_up(__global uint32_t *count, uint32_t more) {
    const uint32_t before = atomic_add(count, more);
    if (before + more < more) atomic_inc(count + 1);
    return before;
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
sieve_and_test(LaunchArguments a, TestPlan plan, __global const uint4 *restrict roots,
               __global const uint4 *restrict patterns, __global const uint16_t *restrict classes,
               __global uint4 *bitmap_now, __global uint32_t *bitmap_ahead,
               __global const Tags *tags, __global LaunchCounts *counts,
               __global SweepMatch *matches) {
    __local uint4 struck[SEGMENT_BITS / PATTERN_BITS];
    __local uint64_t slots[TAG_SLOTS];
    __local uint32_t starts[PATTERN_PRIMES], next_word, walked;

    const SweepLayout layout = a.layout;
    const uint32_t group = (uint32_t)get_group_id(0);
    Segment s = {classes[a.now.first + group / layout.segments], group % layout.segments, 0, 0,
                 (__local uint32_t *)struck};
    const uint32_t start = s.number * SEGMENT_BITS;
    s.bits = min(sub_sat(layout.class_length + (s.open_class < layout.longer_classes), start),
                 (uint32_t)SEGMENT_BITS);
    s.words = (s.bits + 31) / 32;

    if (!work_item()) next_word = walked = 0;
    for (uint32_t i = work_item(); i < TAG_SLOTS; i += GROUP_SIZE) slots[i] = tags->slots[i];
    find_pattern_starts(s, roots, starts);
    barrier(CLK_LOCAL_MEM_FENCE);
    lay_patterns(s, patterns, starts, layout.prime_count > layout.small_count,
                 bitmap_now + group * (SEGMENT_BITS / PATTERN_BITS));
    barrier(CLK_LOCAL_MEM_FENCE);
    strike_small(s, roots, layout.small_count);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint64_t offset = s.open_class + (uint64_t)WHEEL * start;
    const u128 zero = {0, 0}, first = u128_mad(layout.step, offset, layout.first),
               stride = u128_mad(layout.step, WHEEL, zero);
    // A work-item strikes one of its large primes before each test, whose arithmetic hides that
    // traffic to memory. It strikes any that are left at the end.
    const uint32_t large_end = a.ahead.count ? layout.prime_count : 0,
                   work_items = (uint32_t)get_global_size(0);
    uint32_t large = layout.small_count + (uint32_t)get_global_id(0);
    Reader reader = {0, 0, 0};
    do {
        if (large < large_end) {
            strike_large(load_root(roots, large), a.ahead, layout.class_bits, classes,
                         bitmap_ahead);
            large += work_items;
        }
        uint32_t index[POWER_LANES];
        uint64_t residues[POWER_LANES];
        bool is_real[POWER_LANES];
        FOR_EACH_LANE (i) is_real[i] = take_survivor(&reader, s, &next_word, &index[i]);
        test_residues(&plan, first, stride, index, residues);
        FOR_EACH_LANE (i) {
            if ((residues[i] & a.tag_mask) != slots[residues[i] % TAG_SLOTS] || !is_real[i])
                continue;
            const SweepMatch match = {layout.sweep, offset + WHEEL * index[i], residues[i]};
            const uint32_t place = count_up(counts->matches, 1);
            if (place < a.match_room) matches[place] = match;
        }
    } while (reader.word < s.words);
    for (; large < large_end; large += work_items)
        strike_large(load_root(roots, large), a.ahead, layout.class_bits, classes, bitmap_ahead);

    atomic_add(&walked, reader.walked);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!work_item()) count_up(counts->walked, walked);
}
