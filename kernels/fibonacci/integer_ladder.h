// The Lucas ladder of ladder.h in the integers of kernels/arith/montgomery.h.
//
// Numbers are kept times R, and below 4q. As q < R/8, a square is then below 3q, which leaves room
// to add a residue of 2R or -2R. A negative difference gets 4q added.
#pragma once

#include "kernels/arith/montgomery.h"
#include "kernels/fibonacci/ladder.h"

typedef struct {
    Ladder ladder;
    Limbs start[2];
    Limbs seed; // The seed is 2^seed_bits, which is below q.
    int seed_bits;
} LucasInteger;

#ifndef __OPENCL_C_VERSION__
static inline LucasInteger lucas_integer_plan(uint64_t n, unsigned least_bits) {
    LucasInteger plan;
    plan.ladder = ladder_plan(n, least_bits - 1);
    for (int i = 0; i < 2; i++) plan.start[i] = mont_limbs(ladder_start(plan.ladder, i));
    plan.seed_bits = (int)least_bits - 1;
    plan.seed = mont_limbs((u128)1 << plan.seed_bits);
    return plan;
}
#endif

typedef struct {
    LimbLanes first, second, q, two;
    uint32_t inverse[POWER_LANES];
    float reciprocal[POWER_LANES];
} LucasIntegerLanes;

PORTABLE Limbs lucas_integer_squares(const LucasIntegerLanes *pairs, int i, Limbs *a, Limbs *b,
                                     int limbs) {
    Limbs q = mont_load(&pairs->q, i, limbs);
    *a = mont_square(mont_load(&pairs->first, i, limbs), q, pairs->inverse[i], false, limbs);
    *b = mont_square(mont_load(&pairs->second, i, limbs), q, pairs->inverse[i], false, limbs);
    return q;
}

PORTABLE void lucas_integer_step(LucasIntegerLanes *pairs, int limbs, bool keeps_second, int i) {
    const Limbs zero = {{0}};
    Limbs a, b, q = lucas_integer_squares(pairs, i, &a, &b, limbs);
    Limbs two = mont_load(&pairs->two, i, limbs);
    a = mont_sum(a, q, two, limbs), b = mont_sum(b, two, zero, limbs);
    Limbs between = mont_sum(b, zero, a, limbs);
    Limbs lift =
        mont_choose(mont_is_negative(between, limbs), mont_times_four(q, limbs), zero, limbs);
    between = mont_sum(between, lift, zero, limbs);
    mont_store(&pairs->first, i, mont_choose(keeps_second, b, a, limbs), limbs);
    mont_store(&pairs->second, i, between, limbs);
}

// Sets every lane to a residue of value * 2^bits that is below 2q.
PORTABLE void lucas_integer_enter(LimbLanes *x, Limbs value, int bits,
                                  const LucasIntegerLanes *pairs, int limbs) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) mont_store(x, i, value, limbs);
    mont_shift_lanes(x, &pairs->q, pairs->reciprocal, bits, limbs);
}

PORTABLE uint64_t lucas_integer_residue(const LucasIntegerLanes *pairs, int limbs, int i) {
    const Limbs zero = {{0}};
    Limbs a, b, q = lucas_integer_squares(pairs, i, &a, &b, limbs);
    Limbs sum = mont_divide(mont_sum(a, b, zero, limbs), q, pairs->inverse[i], limbs);
    return mont_residue(sum, q, limbs);
}

PORTABLE void lucas_integer(const LucasInteger *plan, const MontBase *base, const uint32_t *index,
                            uint64_t *residues, int limbs) {
    const int radix_bits = MONT_LIMB_BITS * limbs;
    LucasIntegerLanes pairs;
    mont_begin(&pairs.q, pairs.inverse, pairs.reciprocal, base, index, limbs);
    lucas_integer_enter(&pairs.first, plan->start[0], radix_bits, &pairs, limbs);
    lucas_integer_enter(&pairs.second, plan->start[1], radix_bits, &pairs, limbs);
    lucas_integer_enter(&pairs.two, plan->seed, radix_bits + 1 - plan->seed_bits, &pairs, limbs);
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        mont_store(
            &pairs.two, i,
            mont_least(mont_load(&pairs.two, i, limbs), mont_load(&pairs.q, i, limbs), limbs),
            limbs);
    // This step is so long that choosing within it costs less than a second copy of its code.
    for (int left = plan->ladder.steps; left--;) {
        const bool keeps_second = plan->ladder.keeps_second >> left & 1;
        EACH_LANE
        for (int i = 0; i < POWER_LANES; i++) lucas_integer_step(&pairs, limbs, keeps_second, i);
    }
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) residues[i] = lucas_integer_residue(&pairs, limbs, i);
}
