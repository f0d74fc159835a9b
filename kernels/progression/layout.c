// Cuts a sweep into a GPU's launches and segments, and draws the tables of the smallest primes.
#include "kernels/progression/layout.h"

#include <stdlib.h>

// Without large primes there is no bitmap to keep in the cache, and a launch can be larger.
enum { SHALLOW_LAUNCH_FACTOR = 8 };

void layout_set_limits(Sweeper *sweeper, LaunchShape shape, uint32_t deepest) {
    sweeper->shallowest = shape.segment_bits, sweeper->deepest = deepest;
    sweeper->longest = (uint64_t)WHEEL * shape.launch_segments * shape.segment_bits;
    sweeper->trial = sweeper->longest / 32;
}

static uint64_t sieve_limit(const Sweep *sweep, uint32_t length, uint32_t segment_bits) {
    // A prime is worth finding its place in every class if it strikes about one class in four. A
    // wide candidate's test takes ten to a hundred times as long, so there it may strike fewer.
    const uint64_t classes_a_strike = sweep->multiplier.bits ? 64 : 4;
    const uint64_t limit = LESSER(sweep->depth, classes_a_strike * length);
    return length <= segment_bits ? LESSER(limit, segment_bits) : limit;
}

SweepLayout layout_sweep(const Sweep *sweep, size_t number, LaunchShape shape,
                         const SievingPrimes *primes, const ScanOptions *options) {
    const uint32_t length = sweep_class_length(sweep->count, 0), bits = shape.segment_bits;
    const uint32_t wanted = sieving_primes_below(
        primes, options->sieve_limit ? options->sieve_limit : sieve_limit(sweep, length, bits));
    const uint32_t small = sieving_primes_below(primes, bits);
    SweepLayout layout = {.first = sweep->first,
                          .step = sweep->step,
                          .sweep = number,
                          .class_length = (uint32_t)(sweep->count / WHEEL),
                          .longer_classes = (uint32_t)(sweep->count % WHEEL),
                          .segment_bits = bits,
                          .segments = (length + bits - 1) / bits,
                          .prime_count = GREATER(wanted, PATTERN_PRIMES)};
    layout.class_bits = layout.segments * bits;
    layout.small_count = LESSER(small, layout.prime_count);
    const uint32_t factor = layout.prime_count > small ? 1 : SHALLOW_LAUNCH_FACTOR;
    layout.launch_classes = shape.launch_segments * factor / layout.segments;
    return layout;
}

ClassRange layout_launch(const SweepLayout *layout, const OpenClasses *open, uint32_t n) {
    const uint32_t first = LESSER(n * layout->launch_classes, open->count);
    return (ClassRange){first, LESSER(layout->launch_classes, open->count - first)};
}

size_t layout_root_room(const SweepLayout *layout, const SievingPrimes *primes) {
    return LESSER((size_t)1 << u128_bits(layout->prime_count), primes->count);
}

uint32_t *layout_draw_patterns(const SievingPrimes *primes) {
    uint32_t *words = calloc(PATTERN_WORDS, sizeof *words);
    const uint32_t bits = PATTERN_LENGTH * PATTERN_BITS;
    for (uint32_t i = 0; words && i < PATTERN_PRIMES; i++)
        for (uint32_t at = i * bits; at < (i + 1) * bits; at += primes->items[i])
            words[at / 32] |= 1U << at % 32;
    return words;
}
