// Computes 2^p mod q in double precision, for odd q from 2^4 to 2^92. A squaring takes 27
// operations. power.h describes the steps that every kind of arithmetic has.
//
// A number is the exact sum high + low, where high is a multiple of S = 2^split and |low| <= S.
// Reduction is Barrett's, in two quotient digits, and fused multiply-adds recover every rounding
// error. The compiler must not contract or reorder: -fmad=false, -ffp-contract=off.
//
// The bounds beside each step rest on three conditions, which fp64_max_bits and fp64_plan ensure:
//     split <= 44,    q < 2^48 S,    q >= 8 S^2.
// Between squarings |x| < 0.93 q. The worst case is split = 44; with split = 0 every low part is 0.
#pragma once

#include <math.h>

#include "kernels/arith/power.h"
#include "kernels/arith/round.h"

enum { FP64_HIGH_BITS = 48, FP64_MAX_SPLIT = 44, FP64_MAX_SHIFT = 44 };

typedef struct {
    uint64_t exponent;
    int steps;         // This many squarings follow the start.
    unsigned split;    // S is 2^split.
    double start;      // The start is a power of two, from q/2 to q^2.
    double shift;      // This power of two takes the start to 2^(the exponent's top bits).
    double scale;      // This is S.
    double round;      // Adding this, FP64_ROUND * S, rounds to a multiple of S.
    double round_less; // This is round + 16 S.
} Fp64Plan;

// The first candidate plus S/2, and the stride, each split at S.
typedef struct {
    uint64_t high, low, stride_high, stride_low;
    uint64_t q, stride; // The low 64 bits of the first candidate and of the stride.
} Fp64Base;

typedef struct {
    double high, low;
} Fp64;

// Returns the most bits that any q may have, if every q has at least `least_bits` bits.
static inline unsigned fp64_max_bits(unsigned least_bits) {
    return least_bits < 5 ? 0
                          : FP64_HIGH_BITS + LESSER((least_bits - 4) / 2, (unsigned)FP64_MAX_SPLIT);
}

static inline Fp64Plan fp64_plan_split(uint64_t exponent, unsigned least_bits, unsigned split) {
    Fp64Plan plan;
    plan.exponent = exponent;
    const uint64_t longest_start = 2 * (uint64_t)(least_bits - 1);
    for (plan.steps = 0; exponent >> plan.steps > longest_start + FP64_MAX_SHIFT;) plan.steps++;
    uint64_t top = exponent >> plan.steps, start = LESSER(top, longest_start);
    plan.split = split;
    plan.start = ldexp(1, (int)start);
    plan.shift = ldexp(1, (int)(top - start));
    plan.scale = ldexp(1, (int)plan.split);
    plan.round = FP64_ROUND * plan.scale;
    plan.round_less = plan.round + 16 * plan.scale;
    return plan;
}

// The caller must ensure that most_bits <= fp64_max_bits(least_bits), and that 2^exponent > q.
static inline Fp64Plan fp64_plan(uint64_t exponent, unsigned least_bits, unsigned most_bits) {
    return fp64_plan_split(exponent, least_bits,
                           most_bits > FP64_HIGH_BITS ? most_bits - FP64_HIGH_BITS : 0);
}

PORTABLE Fp64Base fp64_base(const Fp64Plan *plan, u128 first, u128 stride) {
    uint64_t mask = ((uint64_t)1 << plan->split) - 1;
    u128 centred = first + (mask + 1) / 2;
    Fp64Base base = {(uint64_t)(centred >> plan->split),
                     (uint64_t)centred & mask,
                     (uint64_t)(stride >> plan->split),
                     (uint64_t)stride & mask,
                     (uint64_t)first,
                     (uint64_t)stride};
    return base;
}

// Returns the candidate at `index`, with |low| <= S/2.
PORTABLE Fp64 fp64_candidate(const Fp64Plan *plan, const Fp64Base *base, uint32_t index) {
    uint64_t unit = (uint64_t)1 << plan->split;
    uint64_t low = base->low + index * base->stride_low; // This is below 2^(19 + 44).
    uint64_t high = base->high + index * base->stride_high + (low >> plan->split);
    Fp64 q = {fp64_from_count(high, plan->round),
              fp64_from_count((low & (unit - 1)) - unit / 2, FP64_ROUND)};
    return q;
}

// Returns the first quotient digit of h < 1.73 q^2. The digit is a multiple of S, within 0.62 S of
// h/q - 16 S. Taking it 16 units short keeps the partial remainders positive and within a factor of
// two of each other, so that their differences are exact (Sterbenz's lemma).
PORTABLE double fp64_first_digit(const Fp64Plan *plan, double h, double inverse) {
    return fma(h, inverse, plan->round) - plan->round_less;
}

// Returns the start mod q. These are the steps of fp64_square that a power of two needs, and the
// same bounds apply. The start is at least q/2, and so is a multiple of S^2.
PORTABLE Fp64 fp64_begin(const Fp64Plan *plan, Fp64 q, double inverse) {
    double q1 = fp64_first_digit(plan, plan->start, inverse);
    double t = fma(-q1, q.high, plan->start);
    double a = fma(-q1, q.low, t), e = fma(-q1, q.low, t - a);
    double q0 = fma(a, inverse, FP64_ROUND) - FP64_ROUND;
    double v = fma(-q0, q.low, plan->round);
    Fp64 x = {(fma(-q0, q.high, a) + e) + (v - plan->round), fma(-q0, q.low, plan->round - v)};
    return x;
}

// Returns high + a b - digit q.low, where high is a multiple of S and the two products are integers
// below 2^50 S. The products are split exactly into a multiple of S, which v holds beside the
// rounder, and two remainders of at most S/2.
PORTABLE Fp64 fp64_finish(const Fp64Plan *plan, double high, double a, double b, double digit,
                          Fp64 q) {
    double u = fma(a, b, plan->round), low1 = fma(a, b, plan->round - u);
    double v = fma(-digit, q.low, u), low2 = fma(-digit, q.low, u - v);
    Fp64 x = {high + (v - plan->round), low1 + low2};
    return x;
}

// Returns x^2 mod q, or 2 x^2 mod q if `twice` is set.
PORTABLE Fp64 fp64_square(const Fp64Plan *plan, Fp64 x, Fp64 q, double inverse, bool twice) {
    double cross = x.low + x.low; // |yh cross| <= 4 S |x.high|
    double yh = twice ? x.high + x.high : x.high, yl = twice ? cross : x.low;
    // h + l is the exact product, and both are multiples of S^2.
    double h = x.high * yh, l = fma(x.high, yh, -h);
    double q1 = fp64_first_digit(plan, h, inverse);

    // t is a multiple of S^2 within (16 +- 2.1) q S. That is below 2^53 S^2, so t is exact.
    double t = fma(-q1, q.high, h) + l;
    // a1 and a2 lie within (16 +- 6.1) q S. Each was rounded, by a multiple of S of at most
    // 0.044 q, and e1 and e2 are exactly those errors.
    double a1 = fma(yh, cross, t), e1 = fma(yh, cross, t - a1);
    double a2 = fma(-q1, q.low, a1), e2 = fma(-q1, q.low, a1 - a2);

    // The second digit is an integer below 23 S, within 0.59 of a2/q.
    double q0 = fma(a2, inverse, FP64_ROUND) - FP64_ROUND;
    // r is a multiple of S below 0.59 q + 12 S^2 < 2^50 S, so it is exact.
    double r = fma(-q0, q.high, a2);

    // The low products are under 14 S^2 together. |x| <= 0.59 q + |e1| + |e2| + 2 S^2 < 0.93 q.
    return fp64_finish(plan, r + (e1 + e2), x.low, yl, q0, q);
}

// Returns x times a power of two up to 2^FP64_MAX_SHIFT, mod q. x may be any number with |low| <= 8
// S whose product with the factor is below 2^44 q. The digit is within 0.51 of the quotient, and
// the remainder of the high parts is a multiple of S below 2^49 S.
PORTABLE Fp64 fp64_shift(const Fp64Plan *plan, Fp64 x, double factor, Fp64 q, double inverse) {
    double high = x.high * factor;
    double digit = fma(fma(x.low, factor, high), inverse, FP64_ROUND) - FP64_ROUND;
    return fp64_finish(plan, fma(-digit, q.high, high), x.low, factor, digit, q);
}

// Returns the low 64 bits of x's residue in [0, q).
PORTABLE uint64_t fp64_residue(const Fp64Plan *plan, Fp64 x, uint64_t q) {
    uint64_t high = fp64_to_bits(x.high + plan->round) - fp64_to_bits(plan->round);
    uint64_t low = fp64_to_bits(x.low + FP64_ROUND) - fp64_to_bits(FP64_ROUND);
    return (high << plan->split) + low + (x.high < -x.low ? q : 0);
}

// The lanes are kept as parallel arrays, which is the form that a CPU's compiler vectorises.
typedef struct {
    double high[POWER_LANES], low[POWER_LANES];
    double q_high[POWER_LANES], q_low[POWER_LANES], inverse[POWER_LANES];
} Fp64Lanes;

PORTABLE void fp64_square_lanes(const Fp64Plan *plan, Fp64Lanes *lanes, bool twice) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 x = {lanes->high[i], lanes->low[i]}, q = {lanes->q_high[i], lanes->q_low[i]};
        x = fp64_square(plan, x, q, lanes->inverse[i], twice);
        lanes->high[i] = x.high, lanes->low[i] = x.low;
    }
}

PORTABLE void fp64_shift_lanes(const Fp64Plan *plan, Fp64Lanes *lanes) {
    if (plan->shift == 1) return;
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 x = {lanes->high[i], lanes->low[i]}, q = {lanes->q_high[i], lanes->q_low[i]};
        x = fp64_shift(plan, x, plan->shift, q, lanes->inverse[i]);
        lanes->high[i] = x.high, lanes->low[i] = x.low;
    }
}

// Finds the low 64 bits of 2^exponent mod q, for POWER_LANES candidates.
PORTABLE void fp64_powers(const Fp64Plan *plan, const Fp64Base *base, const uint32_t *index,
                          uint64_t *powers) {
    Fp64Lanes lanes;
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 q = fp64_candidate(plan, base, index[i]);
        double inverse = fp64_reciprocal(q.high + q.low); // It is within 2.1 * 2^-53 of 1/q.
        Fp64 x = fp64_begin(plan, q, inverse);
        lanes.high[i] = x.high, lanes.low[i] = x.low;
        lanes.q_high[i] = q.high, lanes.q_low[i] = q.low, lanes.inverse[i] = inverse;
    }
    fp64_shift_lanes(plan, &lanes);
    EACH_BIT(plan->exponent, plan->steps, fp64_square_lanes(plan, &lanes, true),
             fp64_square_lanes(plan, &lanes, false));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Fp64 x = {lanes.high[i], lanes.low[i]};
        powers[i] = fp64_residue(plan, x, base->q + index[i] * base->stride);
    }
}
