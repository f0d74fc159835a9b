// How a GPU cuts up a sweep (see sweep.h), under CUDA and OpenCL alike. A launch covers some of the
// sweep's open classes, and cuts each of them into segments that fit a multiprocessor's own memory.
//
// Small primes strike a segment there. Large primes would mostly miss a segment, so they strike a
// bitmap in the card's L2 cache, one launch ahead.
#pragma once

#include "kernels/arith/power.h"
#include "kernels/progression/wheel.h"

// The multiples of the primes from 13 to 127 are not struck one by one, but copied from tables.
// Every launch sieves with at least those primes. A table has PATTERN_LENGTH entries of
// PATTERN_BITS, and holds a whole segment from any of its prime's starting points. One more table
// is blank, for a prime that must not sieve.
#define PATTERN_PRIMES 26U
#define PATTERN_BITS 128U
#define PATTERN_LENGTH ((1U << POWER_INDEX_BITS) / PATTERN_BITS + 128)
#define PATTERN_WORDS ((size_t)(PATTERN_PRIMES + 1) * PATTERN_LENGTH * PATTERN_BITS / 32)

// The primes below 2048 strike a segment often enough for 32 threads to share each.
#define SHARED_PRIMES 304U

// Past this, a prime removes too few candidates to pay for reading its root. On an H100, 2^27 gains
// the fp32 kernel 0.4% for twice the memory, and 2^28 is slower.
#define DEEPEST_GPU_SIEVE (1U << 26)

// What is the same for all of a sweep's launches.
typedef struct {
    u128 first, step;
    uint64_t sweep; // The sweep's place in the list.
    // A class has class_length candidates, and one more if its number is below longer_classes.
    uint32_t class_length, longer_classes;
    uint32_t segment_bits, segments, class_bits;
    uint32_t small_count, prime_count; // There are large primes if these two differ.
    uint32_t launch_classes;
} SweepLayout;

// A launch's classes, as positions in the list of open classes.
typedef struct {
    uint32_t first, count;
} ClassRange;

#ifndef __OPENCL_C_VERSION__
#include "kernels/progression/sweep.h"

// The sizes that suit one card.
typedef struct {
    uint32_t segment_bits;    // This is a multiple of PATTERN_BITS, up to 2^POWER_INDEX_BITS.
    uint32_t launch_segments; // The large primes' bitmap has this many segments.
} LaunchShape;

// Sets the sweeper's lengths of sweeps and its range of sieve depths.
void layout_set_limits(Sweeper *sweeper, LaunchShape shape, uint32_t deepest);

SweepLayout layout_sweep(const Sweep *sweep, size_t number, LaunchShape shape,
                         const SievingPrimes *primes, const ScanOptions *options);

// Returns the classes of a sweep's nth launch. There are none past its last launch.
ClassRange layout_launch(const SweepLayout *layout, const OpenClasses *open, uint32_t n);

// The deepest sieve's roots take 63 MB for each stream, so room is made only when a sweep needs it.
// This returns how many roots to make room for. The room grows by doubling.
size_t layout_root_room(const SweepLayout *layout, const SievingPrimes *primes);

// Returns the tables of the smallest primes, as PATTERN_WORDS words for the caller to free. Returns
// NULL if memory runs out.
uint32_t *layout_draw_patterns(const SievingPrimes *primes);

static inline size_t layout_bitmap_words(LaunchShape shape) {
    return (size_t)shape.launch_segments * shape.segment_bits / 32;
}
#endif
