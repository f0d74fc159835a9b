// Computes 2^p mod q by the arithmetic of mixed.h, with a cheaper squaring for q below 2^77.
//
// The cheaper squaring is called loose, and has 12 FP64 operations. It takes Barrett's digit from
// head^2 alone, so the number strays further from 0, and the sum that makes the estimate also
// rounds it. Between loose squarings
//     |x| < 1.33 q,    and the estimate is a multiple of U within 1.7 U.
// Those bounds are inside the ones that mixed_square allows for a larger q, so mixed_square can do
// the last squaring.
#pragma once

#include "kernels/arith/mixed.h"

enum { LOOSE_MOST_BITS = 77 };

// Adding this rounds to a multiple of U. A loose estimate is kept as this constant less the number.
#define LOOSE_ROUNDER (FP64_ROUND / 32)

typedef struct {
    uint64_t ladder;     // The exponent less log2 R, as in montgomery.h.
    int steps;           // This many squarings follow the start.
    double seed;         // The seed is a power of two, from R to 2^48 q.
    double shift;        // This power of two takes the seed to the start.
    uint32_t shift_word; // The low 32 bits of the shift.
    int loose_steps;     // This many of the first squarings are loose.
    MixedConstants constants;
} MixedPlan;

// Every q must have from `least_bits` to `most_bits` bits, and be below 2^exponent.
static inline MixedPlan mixed_plan(uint64_t exponent, unsigned least_bits, unsigned most_bits) {
    const uint64_t longest_seed = least_bits - 1 + MIXED_MAX_SHIFT;
    MixedPlan plan;
    plan.ladder = exponent - MIXED_RADIX_BITS;
    plan.steps = 0;
    while ((plan.ladder >> plan.steps) + MIXED_RADIX_BITS > longest_seed + MIXED_MAX_SHIFT)
        plan.steps++;
    uint64_t start = (plan.ladder >> plan.steps) + MIXED_RADIX_BITS;
    uint64_t seed = LESSER(start, longest_seed);
    plan.seed = ldexp(1, (int)seed - MIXED_RADIX_BITS);
    plan.shift = ldexp(1, (int)(start - seed));
    plan.shift_word = (uint32_t)((uint64_t)1 << (start - seed));
    plan.loose_steps = most_bits <= LOOSE_MOST_BITS && plan.steps ? plan.steps - 1 : 0;
    plan.constants = mixed_constants();
    return plan;
}

// Returns -x^2 / R mod q, or -2 x^2 / R mod q if `twice` is set. The next squaring takes the sign
// away. q.unbias must have LOOSE_ROUNDER added. That sum is exact for q from 2^59 on, and within
// U/2 below that.
PORTABLE Mixed loose_square(const MixedConstants *constants, Mixed x, MixedModulus q, bool twice) {
    // This is mixed_parts, except that the word is read as signed, which supplies the 2^31.
    uint64_t bits = (fp64_to_bits(x.estimate) << 27) + (x.word ^ 1U << 31);
    MixedParts parts = {x.estimate - LOOSE_ROUNDER, (uint32_t)bits, (uint32_t)(bits >> 32)};
    uint64_t square = (uint64_t)((int64_t)(int32_t)x.word * (int32_t)x.word) << twice;
    uint32_t m, word = mixed_square_word(square, x.word, parts.upper, q, twice, &m);

    // The digit is rounded up, since m q / R is still to come. It is below 2^47, and leaves a
    // remainder from -1.05 q to 0.05 q. The cross term is under 0.28 q.
    double other = twice ? fma(x.estimate, 2.0, -2 * LOOSE_ROUNDER) : parts.head;
    double whole = parts.head * other, lost = fma(parts.head, other, -whole);
    double rounded = fp64_ceiling(whole, q.inverse), digit = rounded - FP64_ROUND;
    double small = fma(-parts.head, mixed_cross(constants, parts, twice), fma(-digit, q.low, lost));

    // The two sums with the rounder cost U/2 each, and the other roundings 0.35 U in all. Leaving
    // out the tail's square costs 0.19 U.
    double reduced = fma(-digit, q.high, whole) + small;
    Mixed result = {fma(fp64_with_word(0x1p20, m), q.high, q.unbias) + reduced,
                    word_mad((uint32_t)fp64_to_bits(rounded), q.words[0], 0 - word)};
    return result;
}

PORTABLE void loose_square_lanes(const MixedConstants *constants, MixedLanes *lanes, bool twice) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        mixed_store(lanes, i,
                    loose_square(constants, mixed_load(lanes, i), mixed_modulus(lanes, i), twice));
}

// Does all but the last squaring.
PORTABLE void loose_ladder(const MixedPlan *plan, MixedLanes *lanes) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        lanes->estimate[i] = LOOSE_ROUNDER - lanes->estimate[i];
        lanes->unbias[i] += LOOSE_ROUNDER;
        KEEP_IN_REGISTER("d", lanes->unbias[i]);
    }
    EACH_BIT(plan->ladder >> 1, plan->loose_steps,
             loose_square_lanes(&plan->constants, lanes, true),
             loose_square_lanes(&plan->constants, lanes, false));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        lanes->estimate[i] = LOOSE_ROUNDER - lanes->estimate[i];
        lanes->unbias[i] = -0x1p20 * lanes->high[i];
    }
}

// Finds the low 64 bits of 2^exponent mod q, for POWER_LANES candidates.
PORTABLE void mixed_powers(const MixedPlan *plan, const MixedBase *base, const uint32_t *index,
                           uint64_t *powers) {
    MixedLanes lanes;
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        MixedModulus q = mixed_begin(&lanes, i, base, index[i]);
        mixed_store(&lanes, i, mixed_reduce(plan->seed, plan->seed, 0, 0, q));
    }
    if (plan->shift_word != 1) {
        EACH_LANE
        for (int i = 0; i < POWER_LANES; i++)
            mixed_store(&lanes, i,
                        mixed_shift(&plan->constants, mixed_load(&lanes, i), plan->shift,
                                    plan->shift_word, mixed_modulus(&lanes, i)));
    }
    if (plan->loose_steps) loose_ladder(plan, &lanes);
    EACH_BIT(plan->ladder, plan->steps - plan->loose_steps,
             mixed_square_lanes(&plan->constants, &lanes, true),
             mixed_square_lanes(&plan->constants, &lanes, false));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        powers[i] =
            mixed_residue(&plan->constants, mixed_load(&lanes, i), mixed_modulus(&lanes, i));
}
