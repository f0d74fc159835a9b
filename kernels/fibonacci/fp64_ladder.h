// The Lucas ladder of ladder.h in the two kinds of arithmetic that need FP64: those of
// kernels/arith/fp64.h and mixed.h.
#pragma once

#include "kernels/arith/fp64.h"
#include "kernels/arith/mixed.h"
#include "kernels/fibonacci/ladder.h"

// Calls step(arguments, keeps_second, lane) for each step and lane.
#define EACH_LADDER_STEP(ladder, step, ...)                                                        \
    for (int left = (ladder).steps; left--;) {                                                     \
        if ((ladder).keeps_second >> left & 1) {                                                   \
            EACH_LANE                                                                              \
            for (int i = 0; i < POWER_LANES; i++) step(__VA_ARGS__, true, i);                      \
        } else {                                                                                   \
            EACH_LANE                                                                              \
            for (int i = 0; i < POWER_LANES; i++) step(__VA_ARGS__, false, i);                     \
        }                                                                                          \
    }

// The ladder in FP64. From 64 bits on, S is at least 2^16, so the 2 hardly adds to a low part, and
// a squaring that does not double has room for it. The difference is reduced.

typedef struct {
    Ladder ladder;
    Fp64Plan arithmetic;
    Fp64 start[2];
} LucasFp64;

static inline unsigned lucas_fp64_max_bits(unsigned least_bits) {
    return least_bits < 64 ? 0 : fp64_max_bits(least_bits);
}

static inline LucasFp64 lucas_fp64_plan(uint64_t n, unsigned least_bits, unsigned most_bits) {
    LucasFp64 plan;
    plan.ladder = ladder_plan(n, least_bits - 2);
    plan.arithmetic = fp64_plan(most_bits, least_bits, most_bits);
    for (int i = 0; i < 2; i++) {
        Fp64Base start = fp64_base(&plan.arithmetic, ladder_start(plan.ladder, i), 0);
        plan.start[i] = fp64_candidate(&plan.arithmetic, &start, 0);
    }
    return plan;
}

// The first number of each pair is in `lanes`, beside the modulus, and the second is in the arrays.
typedef struct {
    Fp64Lanes lanes;
    double high[POWER_LANES], low[POWER_LANES];
} LucasFp64Lanes;

// Squares both numbers of one lane's pair, and returns the lane's modulus.
PORTABLE Fp64 lucas_fp64_squares(const Fp64Plan *plan, const LucasFp64Lanes *pairs, int i, Fp64 *a,
                                 Fp64 *b) {
    const Fp64Lanes *lanes = &pairs->lanes;
    Fp64 q = {lanes->q_high[i], lanes->q_low[i]};
    Fp64 first = {lanes->high[i], lanes->low[i]}, second = {pairs->high[i], pairs->low[i]};
    *a = fp64_square(plan, first, q, lanes->inverse[i], false);
    *b = fp64_square(plan, second, q, lanes->inverse[i], false);
    return q;
}

PORTABLE void lucas_fp64_step(const Fp64Plan *plan, LucasFp64Lanes *pairs, bool keeps_second,
                              int i) {
    Fp64 a, b, q = lucas_fp64_squares(plan, pairs, i, &a, &b);
    a.low -= 2, b.low += 2;
    Fp64 between = {b.high - a.high, b.low - a.low};
    between = fp64_shift(plan, between, 1.0, q, pairs->lanes.inverse[i]);
    pairs->lanes.high[i] = keeps_second ? b.high : a.high;
    pairs->lanes.low[i] = keeps_second ? b.low : a.low;
    pairs->high[i] = between.high, pairs->low[i] = between.low;
}

PORTABLE uint64_t lucas_fp64_residue(const Fp64Plan *arithmetic, const LucasFp64Lanes *pairs,
                                     uint64_t q_word, int i) {
    Fp64 a, b, q = lucas_fp64_squares(arithmetic, pairs, i, &a, &b);
    Fp64 sum = {a.high + b.high, a.low + b.low};
    sum = fp64_shift(arithmetic, sum, 1.0, q, pairs->lanes.inverse[i]);
    return fp64_residue(arithmetic, sum, q_word);
}

PORTABLE void lucas_fp64(const LucasFp64 *plan, const Fp64Base *base, const uint32_t *index,
                         uint64_t *residues) {
    const Fp64Plan *arithmetic = &plan->arithmetic;
    LucasFp64Lanes pairs;
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 q = fp64_candidate(arithmetic, base, index[i]);
        pairs.lanes.q_high[i] = q.high, pairs.lanes.q_low[i] = q.low;
        pairs.lanes.inverse[i] = fp64_reciprocal(q.high + q.low);
        pairs.lanes.high[i] = plan->start[0].high, pairs.lanes.low[i] = plan->start[0].low;
        pairs.high[i] = plan->start[1].high, pairs.low[i] = plan->start[1].low;
    }
    EACH_LADDER_STEP(plan->ladder, lucas_fp64_step, arithmetic, &pairs);
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        residues[i] = lucas_fp64_residue(arithmetic, &pairs, base->q + index[i] * base->stride, i);
}

// The ladder in mixed arithmetic. Numbers are kept times R, which is less than q, so the 2 goes
// into the estimate alone. The difference is not reduced. Below 2^78 a squaring's roundings cost a
// quarter as much, so the difference is under 1.2 q and its estimate is within 3 U. Those are
// inside the bounds that mixed_square allows for a larger q.

typedef struct {
    Ladder ladder;
    MixedConstants constants;
    double start[2];
} LucasMixed;

static inline unsigned lucas_mixed_max_bits(unsigned least_bits) {
    return LESSER(mixed_max_bits(least_bits), 78U);
}

static inline LucasMixed lucas_mixed_plan(uint64_t n, unsigned least_bits) {
    LucasMixed plan;
    plan.ladder = ladder_plan(n, least_bits - 1 - MIXED_RADIX_BITS);
    plan.constants = mixed_constants();
    for (int i = 0; i < 2; i++) plan.start[i] = (double)ladder_start(plan.ladder, i);
    return plan;
}

typedef struct {
    MixedLanes lanes;
    double estimate[POWER_LANES];
    uint32_t word[POWER_LANES];
} LucasMixedLanes;

PORTABLE MixedModulus lucas_mixed_squares(const MixedConstants *constants,
                                          const LucasMixedLanes *pairs, int i, Mixed *a, Mixed *b) {
    MixedModulus q = mixed_modulus(&pairs->lanes, i);
    Mixed first = mixed_load(&pairs->lanes, i), second = {pairs->estimate[i], pairs->word[i]};
    *a = mixed_square(constants, first, q, false);
    *b = mixed_square(constants, second, q, false);
    return q;
}

PORTABLE void lucas_mixed_step(const MixedConstants *constants, LucasMixedLanes *pairs,
                               bool keeps_second, int i) {
    Mixed a, b;
    lucas_mixed_squares(constants, pairs, i, &a, &b);
    a.estimate -= 2, b.estimate += 2;
    mixed_store(&pairs->lanes, i, keeps_second ? b : a);
    pairs->estimate[i] = b.estimate - a.estimate, pairs->word[i] = b.word - a.word;
}

PORTABLE uint64_t lucas_mixed_residue(const MixedConstants *constants, const LucasMixedLanes *pairs,
                                      int i) {
    Mixed a, b;
    MixedModulus q = lucas_mixed_squares(constants, pairs, i, &a, &b);
    Mixed sum = {a.estimate + b.estimate, a.word + b.word};
    return mixed_residue(constants, mixed_divide(constants, sum, q), q);
}

PORTABLE void lucas_mixed(const LucasMixed *plan, const MixedBase *base, const uint32_t *index,
                          uint64_t *residues) {
    const MixedConstants *constants = &plan->constants;
    LucasMixedLanes pairs;
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        mixed_begin(&pairs.lanes, i, base, index[i]);
        pairs.lanes.estimate[i] = plan->start[0], pairs.estimate[i] = plan->start[1];
        pairs.lanes.word[i] = pairs.word[i] = 0;
    }
    EACH_LADDER_STEP(plan->ladder, lucas_mixed_step, constants, &pairs);
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) residues[i] = lucas_mixed_residue(constants, &pairs, i);
}
