// The Lucas ladder of ladder.h in the arithmetic of narrow.h, for CPUs.
//
// A squaring that does not double leaves less than 0.7 q. With S at least 16, that makes room for
// the 2 in its low part. Sums and differences are reduced.
#pragma once

#include "kernels/arith/narrow.h"
#include "kernels/fibonacci/ladder.h"

enum { LUCAS_NARROW_PLAN_BITS = NARROW_HIGH_BITS + 4 }; // a plan is made for at least so many

typedef struct {
    Ladder ladder;
    NarrowPlan arithmetic;
    Fp64 start[2];
} LucasNarrow;

static inline unsigned lucas_narrow_reach(unsigned least_bits) {
    return narrow_reach(least_bits) < LUCAS_NARROW_PLAN_BITS ? 0 : narrow_reach(least_bits);
}

static inline LucasNarrow lucas_narrow_plan(uint64_t n, unsigned least_bits, unsigned most_bits) {
    LucasNarrow plan = {.ladder = ladder_plan(n, least_bits - 2),
                        .arithmetic =
                            narrow_plan(most_bits, least_bits,
                                        GREATER(most_bits, (unsigned)LUCAS_NARROW_PLAN_BITS))};
    for (int i = 0; i < 2; i++)
        plan.start[i] = narrow_split(&plan.arithmetic.ladder, plan.ladder.start[i]);
    return plan;
}

// b + sign a, reduced to within 0.51 q. The digit is -1, 0 or 1, so every step is exact.
PORTABLE Fp64 lucas_narrow_add(const NarrowPlan *plan, Fp64 b, double sign, Fp64 a,
                               NarrowModulus q) {
    double high = b.high + sign * a.high, digit = nearbyint(high * q.once.inverse);
    double low = fma(-digit, q.once.low, b.low + sign * a.low);
    double carry = (low + plan->ladder.round) - plan->ladder.round;
    return (Fp64){fma(-digit, q.once.high, high) + carry, low - carry};
}

// From the squares of a pair to the next pair.
PORTABLE void lucas_narrow_step(const NarrowPlan *plan, NarrowLanes *pair, double two,
                                bool goes_up) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 a = narrow_load(&pair[0], i), b = narrow_load(&pair[1], i);
        a.low -= two, b.low += two;
        Fp64 between = lucas_narrow_add(plan, b, -1, a, narrow_modulus(pair, i));
        narrow_store(&pair[0], i,
                     (Fp64){goes_up ? between.high : a.high, goes_up ? between.low : a.low});
        narrow_store(&pair[1], i,
                     (Fp64){goes_up ? b.high : between.high, goes_up ? b.low : between.low});
    }
}

PORTABLE void lucas_narrow(const LucasNarrow *plan, const NarrowBase *base, const uint32_t *index,
                           uint64_t *residues) {
    const NarrowPlan *arithmetic = &plan->arithmetic;
    NarrowLanes pair[2];
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        NarrowModulus q = narrow_candidate(arithmetic, base, index[i]);
        narrow_set_modulus(&pair[0], i, q), narrow_store(&pair[0], i, plan->start[0]);
        narrow_set_modulus(&pair[1], i, q), narrow_store(&pair[1], i, plan->start[1]);
    }
    for (int left = plan->ladder.steps;; left--) {
        for (int half = 0; half < 2; half++) narrow_square_lanes(arithmetic, &pair[half], false);
        if (!left) break;
        const double two = plan->ladder.goal >> left & 1 ? -2 : 2;
        if (plan->ladder.goal >> (left - 1) & 1)
            lucas_narrow_step(arithmetic, pair, two, true);
        else
            lucas_narrow_step(arithmetic, pair, two, false);
    }
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        NarrowModulus q = narrow_modulus(pair, i);
        Fp64 sum =
            lucas_narrow_add(arithmetic, narrow_load(&pair[1], i), 1, narrow_load(&pair[0], i), q);
        residues[i] = narrow_residue(arithmetic, sum, q);
    }
}
