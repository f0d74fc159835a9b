// The Lucas ladder of ladder.h, which computes 5 F(n) mod q, in the arithmetic of
// kernels/arith/narrow.h. It is for CPUs only. A squaring adds the ladder's 2 at no cost, and each
// difference is reduced.
#pragma once

#include "kernels/arith/narrow.h"
#include "kernels/fibonacci/ladder.h"

typedef struct {
    Ladder ladder;
    NarrowPlan arithmetic;
    Fp64 start[2];
} LucasNarrow;

static inline LucasNarrow lucas_narrow_plan(uint64_t n, unsigned least_bits, unsigned most_bits) {
    LucasNarrow plan = {.ladder = ladder_plan(n, least_bits - 2),
                        .arithmetic = narrow_plan(most_bits, least_bits, most_bits)};
    for (int i = 0; i < 2; i++)
        plan.start[i] = narrow_split(ladder_start(plan.ladder, i), plan.arithmetic.ladder.split);
    return plan;
}

// Replaces one number of each pair with the second number less the first.
PORTABLE void lucas_narrow_subtract(const NarrowPlan *plan, const NarrowModuli *moduli,
                                    NarrowLanes *pair, int replaced) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 a = narrow_load(&pair[0], i), b = narrow_load(&pair[1], i);
        Fp64 x =
            narrow_centre((Fp64){b.high - a.high, b.low - a.low}, narrow_divisor(&moduli->once, i));
        double carry = narrow_round(x.low, plan->ladder.round);
        narrow_store(&pair[replaced], i, (Fp64){x.high + carry, x.low - carry});
    }
}

PORTABLE void lucas_narrow(const LucasNarrow *plan, const NarrowBase *base, const uint32_t *index,
                           uint64_t *residues) {
    const NarrowPlan *arithmetic = &plan->arithmetic;
    NarrowModuli moduli;
    NarrowLanes pair[2];
    narrow_set_moduli(arithmetic, base, index, &moduli);
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < POWER_LANES; i++) narrow_store(&pair[half], i, plan->start[half]);
    // No number moves. A step that keeps the second number makes that place the first.
    for (int left = plan->ladder.steps, first = 0;; left--) {
        // The last squares are only added, so that their 2s cancel.
        const double two = first ? -2 : 2, terms[2] = {-two, two};
        for (int half = 0; half < 2; half++)
            narrow_square_lanes(arithmetic, &moduli, &pair[half], false, &terms[half]);
        if (!left) break;
        first ^= (int)(plan->ladder.keeps_second >> (left - 1) & 1);
        if (first)
            lucas_narrow_subtract(arithmetic, &moduli, pair, 0);
        else
            lucas_narrow_subtract(arithmetic, &moduli, pair, 1);
    }
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 a = narrow_load(&pair[0], i), b = narrow_load(&pair[1], i);
        residues[i] = narrow_residue(arithmetic, (Fp64){a.high + b.high, a.low + b.low},
                                     narrow_divisor(&moduli.once, i));
    }
}
