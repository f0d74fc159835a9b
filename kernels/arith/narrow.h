// 2^p mod q in double precision, for odd q from 2^10 to 2^76: 22 operations a squaring, whether or
// not it doubles. It is for CPUs, whose vectors lack the cheap integer products that mixed.h needs.
//
// A number is high + low, as in fp64.h. But here the low parts are narrow, and so is the first of
// Barrett's two digits, a multiple of G = 2^50. Their products are exact, and need no error terms.
//
// The bounds rest on three conditions, which narrow_reach and narrow_plan ensure:
//     split <= 25,    q < 2^51 S,    q >= 2^10 S^2.
// U stands for 2^51 S^2. Between squarings |x| < 0.9 q and |low| <= S.
#pragma once

#include "kernels/arith/fp64.h"

enum { NARROW_HIGH_BITS = 51, NARROW_MAX_SPLIT = 25, NARROW_LEAST_BITS = 11 };

#define NARROW_GRAIN 0x1p50 // G

typedef struct {
    Fp64Plan ladder;
    double bias;  // 3.4 U, a multiple of S^2
    double under; // 1/G, less enough to cover q.low/q. That moves a first digit by 2^41 at most
} NarrowPlan;

typedef struct {
    Fp64 first, stride; // each low part is from 0 to S
} NarrowBase;

// A multiple of q, and what a number is multiplied by to count how often that goes into it.
typedef struct {
    double high, low, inverse;
} NarrowDivisor;

typedef struct {
    NarrowDivisor once;             // |low| <= S/2, and the inverse is within 1.01 * 2^-53
    NarrowDivisor grain;            // G q, with an inverse that is a little below 1/high
    double half_high, half_inverse; // of q/2
} NarrowModulus;

// An exact sum, on its way from a square to a remainder.
typedef struct {
    double large, small;
} NarrowSum;

static inline unsigned narrow_reach(unsigned least_bits) {
    if (least_bits < NARROW_LEAST_BITS) return 0;
    return NARROW_HIGH_BITS +
           LESSER((least_bits - NARROW_LEAST_BITS) / 2, (unsigned)NARROW_MAX_SPLIT);
}

// Needs most_bits <= narrow_reach(least_bits), and 2^exponent > q.
static inline NarrowPlan narrow_plan(uint64_t exponent, unsigned least_bits, unsigned most_bits) {
    unsigned split = most_bits > NARROW_HIGH_BITS ? most_bits - NARROW_HIGH_BITS : 0;
    return (NarrowPlan){fp64_plan_split(exponent, least_bits, split),
                        ldexp(3.4, NARROW_HIGH_BITS + 2 * (int)split),
                        (1 - 0x1p-50 - ldexp(1, (int)split - (int)least_bits)) / NARROW_GRAIN};
}

PORTABLE Fp64 narrow_split(const Fp64Plan *plan, u128 n) {
    return (Fp64){(double)(int64_t)(n >> plan->split) * plan->scale,
                  (double)(int64_t)(n & u128_ones(plan->split))};
}

// A stride too long to split exactly is only ever multiplied by index 0.
PORTABLE NarrowBase narrow_base(const NarrowPlan *plan, u128 first, u128 stride) {
    return (NarrowBase){narrow_split(&plan->ladder, first), narrow_split(&plan->ladder, stride)};
}

PORTABLE NarrowModulus narrow_candidate(const NarrowPlan *plan, const NarrowBase *base,
                                        uint32_t index) {
    double count = (int32_t)index, low = fma(count, base->stride.low, base->first.low);
    double carry = (low + plan->ladder.round) - plan->ladder.round;
    double high = fma(count, base->stride.high, base->first.high) + carry;
    low -= carry;
    double inverse = 1 / (high + low);
    inverse = fma(fma(-low, inverse, fma(-high, inverse, 1.0)), inverse, inverse);
    return (NarrowModulus){{high, low, inverse},
                           {high * NARROW_GRAIN, low * NARROW_GRAIN, inverse * plan->under},
                           high / 2,
                           inverse * 2};
}

// h + l less the first digit times q, for h <= q^2 + 4 U. The large part is h - digit q.high. It is
// within both h and 0.51 G q, and so is exact. The small part is exact if it stays below 4 U and l
// is a multiple of S^2.
PORTABLE NarrowSum narrow_first_digit(double h, double l, NarrowModulus q) {
    double digit = nearbyint(h * q.grain.inverse);
    return (NarrowSum){fma(-digit, q.grain.high, h), fma(-digit, q.grain.low, l)};
}

// A squaring's first stage: high^2, reduced by one digit. The bias goes into the large part and out
// of the small one, which is then within 0.6 U of -3.4 U: U/8 for h's rounding, and 0.47 U for the
// digit times q.low.
PORTABLE NarrowSum narrow_square_high(const NarrowPlan *plan, Fp64 x, NarrowModulus q) {
    double h = fma(x.high, x.high, plan->bias);
    return narrow_first_digit(h, fma(x.high, x.high, -h), q);
}

// The second stage adds 2 high low, which is at most 1.8 U. It gives the whole sum, rounded, and
// what the rounding lost.
//
// Thanks to the bias the first sum is at least U, so `whole` is a multiple of S^2/2 even if it is
// tiny. Taking it from the large part is exact (Dekker's sum), since that part is a multiple of the
// first sum's last place: of S^2 always, and of far more if x is large enough for that sum to pass
// 4 U. Adding the small part then leaves a multiple of S^2/2 below 2 U, which is exact too.
PORTABLE NarrowSum narrow_add_cross(NarrowSum sum, Fp64 x) {
    double cross = x.low + x.low, whole = fma(x.high, cross, sum.small) + sum.large;
    return (NarrowSum){whole, fma(x.high, cross, (sum.large - whole) + sum.small)};
}

// The last stage: sum + low^2 mod q, or twice that, for which the divisor is q/2. The sum is
// below 1.03 * 2^49 q, so the quotient errs by under 0.2 before it is rounded, and the result is
// below 0.7 q, or below 0.9 q if it is doubled. Two roundings leave |low| <= S.
PORTABLE Fp64 narrow_finish(const NarrowPlan *plan, NarrowSum sum, double low, NarrowModulus q,
                            bool twice) {
    const double round = plan->ladder.round, other = twice ? low + low : low;
    double digit = nearbyint(sum.large * (twice ? q.half_inverse : q.once.inverse));
    // Both terms are multiples of S/2, and their sum is below 2^51 S.
    double high = fma(-digit, twice ? q.half_high : q.once.high, sum.large) + sum.small;
    double less = round - fma(-digit, q.once.low, fma(low, other, round));
    return (Fp64){twice ? fma(high, 2.0, -less) : high - less,
                  fma(low, other, fma(-digit, q.once.low, less))};
}

// The start mod q. Unless the first digit is 0, both parts of the sum are multiples of G, and the
// small one is below 2^50 G. So Dekker's sum is exact.
PORTABLE Fp64 narrow_begin(const NarrowPlan *plan, NarrowModulus q) {
    NarrowSum sum = narrow_first_digit(plan->ladder.start, 0.0, q);
    double whole = sum.large + sum.small;
    return narrow_finish(plan, (NarrowSum){whole, (sum.large - whole) + sum.small}, 0.0, q, false);
}

// The low 64 bits of x's residue in [0, q). The high part can then pass 2^51 S by a little, so its
// rounder is a lower one.
PORTABLE uint64_t narrow_residue(const NarrowPlan *plan, Fp64 x, NarrowModulus q) {
    const double rounder = 0x1.4p52 * plan->ladder.scale, wraps = x.high < -x.low ? 1.0 : 0.0;
    uint64_t high = fp64_to_bits(fma(wraps, q.once.high, x.high) + rounder) - fp64_to_bits(rounder);
    uint64_t low =
        fp64_to_bits(fma(wraps, q.once.low, x.low) + FP64_ROUND) - fp64_to_bits(FP64_ROUND);
    return (high << plan->ladder.split) + low;
}

typedef struct {
    _Alignas(64) Fp64Lanes common;
    double grain_high[POWER_LANES], grain_low[POWER_LANES], grain_inverse[POWER_LANES];
    double half_high[POWER_LANES], half_inverse[POWER_LANES];
} NarrowLanes;

PORTABLE void narrow_set_modulus(NarrowLanes *lanes, int i, NarrowModulus q) {
    lanes->common.q_high[i] = q.once.high, lanes->common.q_low[i] = q.once.low;
    lanes->common.inverse[i] = q.once.inverse;
    lanes->grain_high[i] = q.grain.high, lanes->grain_low[i] = q.grain.low;
    lanes->grain_inverse[i] = q.grain.inverse;
    lanes->half_high[i] = q.half_high, lanes->half_inverse[i] = q.half_inverse;
}

PORTABLE NarrowModulus narrow_modulus(const NarrowLanes *lanes, int i) {
    return (NarrowModulus){
        {lanes->common.q_high[i], lanes->common.q_low[i], lanes->common.inverse[i]},
        {lanes->grain_high[i], lanes->grain_low[i], lanes->grain_inverse[i]},
        lanes->half_high[i],
        lanes->half_inverse[i]};
}

PORTABLE Fp64 narrow_load(const NarrowLanes *lanes, int i) {
    return (Fp64){lanes->common.high[i], lanes->common.low[i]};
}

PORTABLE void narrow_store(NarrowLanes *lanes, int i, Fp64 x) {
    lanes->common.high[i] = x.high, lanes->common.low[i] = x.low;
}

// A squaring is one chain of about 45 cycles, and a processor looks too little ahead to overlap
// enough of them. So this many vectors go through each stage together.
enum { NARROW_CHAINS = 4, NARROW_SPACING = POWER_LANES / NARROW_CHAINS };

PORTABLE void narrow_square_lanes(const NarrowPlan *plan, NarrowLanes *lanes, bool twice) {
    for (int first = 0; first < NARROW_SPACING; first++) {
        NarrowSum sums[NARROW_CHAINS];
        UNROLL
        for (int c = 0, i = first; c < NARROW_CHAINS; c++, i += NARROW_SPACING)
            sums[c] = narrow_square_high(plan, narrow_load(lanes, i), narrow_modulus(lanes, i));
        UNROLL
        for (int c = 0, i = first; c < NARROW_CHAINS; c++, i += NARROW_SPACING)
            sums[c] = narrow_add_cross(sums[c], narrow_load(lanes, i));
        UNROLL
        for (int c = 0, i = first; c < NARROW_CHAINS; c++, i += NARROW_SPACING)
            narrow_store(lanes, i,
                         narrow_finish(plan, sums[c], lanes->common.low[i],
                                       narrow_modulus(lanes, i), twice));
    }
}

// The low 64 bits of 2^exponent mod q, for POWER_LANES candidates.
PORTABLE void narrow_powers(const NarrowPlan *plan, const NarrowBase *base, const uint32_t *index,
                            uint64_t *powers) {
    NarrowLanes lanes;
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        narrow_set_modulus(&lanes, i, narrow_candidate(plan, base, index[i]));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        narrow_store(&lanes, i, narrow_begin(plan, narrow_modulus(&lanes, i)));
    fp64_shift_lanes(&plan->ladder, &lanes.common);
    EACH_BIT(plan->ladder.exponent, plan->ladder.steps, narrow_square_lanes(plan, &lanes, true),
             narrow_square_lanes(plan, &lanes, false));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        powers[i] = narrow_residue(plan, narrow_load(&lanes, i), narrow_modulus(&lanes, i));
}
