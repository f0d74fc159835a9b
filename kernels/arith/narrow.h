// Computes 2^p mod q in double precision, for odd q from 2^10 to 2^76. A squaring takes 21
// operations, whether or not it doubles. This is for CPUs, where mixed.h is slower, because their
// vectors lack the cheap integer products that it needs.
//
// A number is high + low, as in fp64.h. But here the low parts are narrow, and so is the first of
// Barrett's two digits, a multiple of G = 2^51. Their products are exact, and need no error terms.
// That digit is taken 3 G short, which makes the second one so large that a double holds no
// fraction of it. Its product with q.low is in turn too large to hold a fraction of S. So neither
// needs a rounding of its own.
//
// The bounds rest on three conditions, which narrow_max_bits and narrow_plan ensure:
//     split <= 25,    q < 2^51 S,    q >= 2^10 S^2.
// U stands for 2^52 S^2, so that a multiple of S^2 below 2 U is exact. Between squarings
//     |low| <= S,    |x| < 0.76 q + min(0.88 q, 2^50 S),
// and so |x| < 1.26 * 2^51 S and x^2 / q < 1.59 * 2^51 S.
#pragma once

#include "kernels/arith/fp64.h"

enum { NARROW_HIGH_BITS = 51, NARROW_MAX_SPLIT = 25, NARROW_LEAST_BITS = 11 };

#define NARROW_GRAIN 0x1p51 // This is G.

typedef struct {
    Fp64Plan ladder;
    // Adding this rounds a square to a multiple of the first power of two above every q.
    double coarse;
} NarrowPlan;

typedef struct {
    Fp64 first, stride; // Both are split at 2 S, and their low parts are not negative.
} NarrowBase;

// A multiple of q and its reciprocal, which counts how often that multiple goes into a number.
typedef struct {
    double high, low, inverse;
} NarrowDivisor;

// A squaring that doubles takes its digits in halves, so two members also have scaled copies.
typedef struct {
    // This is q. Its high part is a multiple of 2 S, S <= |low| <= 2 S, and its inverse is within
    // 2^-52.
    NarrowDivisor once;
    NarrowDivisor grain; // This is G q.
    double missed;       // What the inverse's error takes from a quotient of 3 G.
    double half_missed, twice_low;
} NarrowModulus;

// An exact sum, on its way from a square to a remainder.
typedef struct {
    double large, small;
} NarrowSum;

static inline unsigned narrow_max_bits(unsigned least_bits) {
    if (least_bits < NARROW_LEAST_BITS) return 0;
    return NARROW_HIGH_BITS +
           LESSER((least_bits - NARROW_LEAST_BITS) / 2, (unsigned)NARROW_MAX_SPLIT);
}

// The caller must ensure that most_bits <= narrow_max_bits(least_bits), and that 2^exponent > q.
static inline NarrowPlan narrow_plan(uint64_t exponent, unsigned least_bits, unsigned most_bits) {
    unsigned split = most_bits > NARROW_HIGH_BITS ? most_bits - NARROW_HIGH_BITS : 0;
    return (NarrowPlan){fp64_plan_split(exponent, least_bits, split),
                        ldexp(0x1p52, (int)most_bits)};
}

// Splits n so that the high part is a multiple of 2^split.
PORTABLE Fp64 narrow_split(u128 n, unsigned split) {
    return (Fp64){(double)(int64_t)(n >> split) * (double)(1 << split),
                  (double)(int64_t)(n & u128_ones(split))};
}

// A stride too long to split exactly is only ever multiplied by index 0.
PORTABLE NarrowBase narrow_base(const NarrowPlan *plan, u128 first, u128 stride) {
    const unsigned split = plan->ladder.split + 1;
    return (NarrowBase){narrow_split(first, split), narrow_split(stride, split)};
}

// Returns the multiple of the rounder's last place that is nearest to x.
PORTABLE double narrow_round(double x, double rounder) {
    return (x + rounder) - rounder;
}

PORTABLE NarrowModulus narrow_candidate(const NarrowPlan *plan, const NarrowBase *base,
                                        uint32_t index) {
    const double count = (int32_t)index;
    Fp64 q = {fma(count, base->stride.high, base->first.high),
              fma(count, base->stride.low, base->first.low)};
    double inverse = 1 / (q.high + q.low);
    double nearest = q.low - narrow_round(q.low, 2 * plan->ladder.round);
    double low = nearest - copysign(2 * plan->ladder.scale, nearest), high = q.high + (q.low - low);
    double missed = fma(-low, inverse, fma(-high, inverse, 1.0)) * (3 * NARROW_GRAIN);
    return (NarrowModulus){{high, low, inverse},
                           {high * NARROW_GRAIN, low * NARROW_GRAIN, inverse / NARROW_GRAIN},
                           missed,
                           missed / 2,
                           low + low};
}

// Returns a b, where both are multiples of S. The large part is coarse enough for the first digit
// to leave it exact, however small the product is.
PORTABLE NarrowSum narrow_product(const NarrowPlan *plan, double a, double b) {
    double large = fma(a, b, plan->coarse) - plan->coarse;
    return (NarrowSum){large, fma(a, b, -large)};
}

// Takes the first digit times q from a product. The large part is then within 0.501 G q of 3 G q,
// or half of that if the squaring doubles. The small one is at most 1.75 U: U/8 from the product
// and 1.59 U from the digit times q.low, or at the least splits U/4 and 1.5 U.
PORTABLE NarrowSum narrow_first_digit(NarrowSum sum, NarrowModulus q, bool twice) {
    const double unit = twice ? 0.5 : 1;
    double digit = fma(sum.large, q.grain.inverse, FP64_ROUND * unit) - (FP64_ROUND + 3) * unit;
    return (NarrowSum){fma(-digit, q.grain.high, sum.large), fma(-digit, q.grain.low, sum.small)};
}

// Returns sum + square mod q, where `square` is an integer of at most 3 S^2.
//
// The digit is from 1.24 to 1.76 * 2^52, and is within 0.752 of the large part's quotient. The
// small part, which the digit does not see, is within S^2 of half the large one's last place.
// `carry` is from 1.24 to 3.51 * 2^52 S in size, and so is a multiple of S within S of its true
// value. `high` is a multiple of 2 S within 0.38 * 2^52 S of minus that, and so is exact.
//
// With `twice` the result is 2 sum + square, and all this holds of twice the sum, twice the digit
// and twice `high`.
PORTABLE Fp64 narrow_finish(NarrowSum sum, double square, NarrowModulus q, bool twice) {
    double digit = fma(sum.large, q.once.inverse, twice ? q.half_missed : q.missed);
    double low = twice ? q.twice_low : q.once.low;
    double high = fma(-digit, q.once.high, sum.large), carry = fma(-digit, low, square);
    return (Fp64){twice ? fma(sum.small, 2.0, fma(high, 2.0, carry)) : (high + carry) + sum.small,
                  fma(-digit, low, -carry) + square};
}

// Finishes x^2 mod q, or 2 x^2 mod q, from high^2 less its first digit. A squaring that does not
// double may have a term `*plus` added, of up to 2 in size. Otherwise `plus` is NULL.
//
// The cross term is below 1.26 U. `whole` is near the large part, so their difference is exact.
// With the small part it comes to about minus the cross term, and is exact too. So `lost` is
// exactly what `whole` lacks.
PORTABLE Fp64 narrow_square_rest(NarrowSum sum, Fp64 x, NarrowModulus q, bool twice,
                                 const double *plus) {
    double cross = x.low + x.low, whole = fma(x.high, cross, sum.small) + sum.large;
    double lost = fma(x.high, cross, (sum.large - whole) + sum.small);
    double other = twice ? cross : x.low, square = plus ? fma(x.low, other, *plus) : x.low * other;
    return narrow_finish((NarrowSum){whole, lost}, square, q, twice);
}

// Returns the start mod q. The start is a multiple of S^2, and at most q^2.
PORTABLE Fp64 narrow_begin(const NarrowPlan *plan, NarrowModulus q) {
    NarrowSum sum = narrow_first_digit(narrow_product(plan, plan->ladder.start, 1.0), q, false);
    double whole = sum.large + sum.small;
    return narrow_finish((NarrowSum){whole, (sum.large - whole) + sum.small}, 0.0, q, false);
}

// Takes x to within 0.51 q, from below 4 q. Its low part grows by up to 8 S.
PORTABLE Fp64 narrow_centre(Fp64 x, NarrowDivisor q) {
    double digit = fma(x.high, q.inverse, FP64_ROUND) - FP64_ROUND;
    return (Fp64){fma(-digit, q.high, x.high), fma(-digit, q.low, x.low)};
}

// Returns the low 64 bits of x's residue in [0, q). The high part of that residue can pass 2^51 S
// by a little, so its rounder is a lower one than usual.
PORTABLE uint64_t narrow_residue(const NarrowPlan *plan, Fp64 x, NarrowDivisor q) {
    x = narrow_centre(x, q);
    const double rounder = 0x1.4p52 * plan->ladder.scale, wraps = x.high < -x.low ? 1.0 : 0.0;
    uint64_t high = fp64_to_bits(fma(wraps, q.high, x.high) + rounder) - fp64_to_bits(rounder);
    uint64_t low = fp64_to_bits(fma(wraps, q.low, x.low) + FP64_ROUND) - fp64_to_bits(FP64_ROUND);
    return (high << plan->ladder.split) + low;
}

// The lanes are kept as parallel arrays, which is the form that a compiler vectorises.
typedef struct {
    _Alignas(64) double high[POWER_LANES], low[POWER_LANES];
} NarrowLanes;

typedef struct {
    _Alignas(64) double high[POWER_LANES], low[POWER_LANES], inverse[POWER_LANES];
} NarrowDivisors;

typedef struct {
    NarrowDivisors once, grain;
    double missed[POWER_LANES], half_missed[POWER_LANES], twice_low[POWER_LANES];
} NarrowModuli;

PORTABLE void narrow_set_divisor(NarrowDivisors *divisors, int i, NarrowDivisor q) {
    divisors->high[i] = q.high, divisors->low[i] = q.low, divisors->inverse[i] = q.inverse;
}

PORTABLE NarrowDivisor narrow_divisor(const NarrowDivisors *divisors, int i) {
    return (NarrowDivisor){divisors->high[i], divisors->low[i], divisors->inverse[i]};
}

PORTABLE void narrow_set_moduli(const NarrowPlan *plan, const NarrowBase *base,
                                const uint32_t *index, NarrowModuli *moduli) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        NarrowModulus q = narrow_candidate(plan, base, index[i]);
        narrow_set_divisor(&moduli->once, i, q.once);
        narrow_set_divisor(&moduli->grain, i, q.grain);
        moduli->missed[i] = q.missed, moduli->half_missed[i] = q.half_missed;
        moduli->twice_low[i] = q.twice_low;
    }
}

PORTABLE NarrowModulus narrow_modulus(const NarrowModuli *moduli, int i) {
    return (NarrowModulus){narrow_divisor(&moduli->once, i), narrow_divisor(&moduli->grain, i),
                           moduli->missed[i], moduli->half_missed[i], moduli->twice_low[i]};
}

PORTABLE Fp64 narrow_load(const NarrowLanes *lanes, int i) {
    return (Fp64){lanes->high[i], lanes->low[i]};
}

PORTABLE void narrow_store(NarrowLanes *lanes, int i, Fp64 x) {
    lanes->high[i] = x.high, lanes->low[i] = x.low;
}

// A squaring is one chain of about 45 cycles, and a processor looks too little ahead to overlap
// enough of them. So this many vectors go through each stage together. The best order of
// instructions is 6% faster as machine code, but no faster once it is compiled from C.
enum { NARROW_CHAINS = 4, NARROW_SPACING = POWER_LANES / NARROW_CHAINS };

PORTABLE void narrow_square_lanes(const NarrowPlan *plan, const NarrowModuli *moduli,
                                  NarrowLanes *lanes, bool twice, const double *plus) {
    for (int first = 0; first < NARROW_SPACING; first++) {
        NarrowSum sums[NARROW_CHAINS];
        UNROLL
        for (int c = 0, i = first; c < NARROW_CHAINS; c++, i += NARROW_SPACING)
            sums[c] = narrow_first_digit(narrow_product(plan, lanes->high[i], lanes->high[i]),
                                         narrow_modulus(moduli, i), twice);
        UNROLL
        for (int c = 0, i = first; c < NARROW_CHAINS; c++, i += NARROW_SPACING)
            narrow_store(lanes, i,
                         narrow_square_rest(sums[c], narrow_load(lanes, i),
                                            narrow_modulus(moduli, i), twice, plus));
    }
}

// Finds the low 64 bits of 2^exponent mod q, for POWER_LANES candidates.
PORTABLE void narrow_powers(const NarrowPlan *plan, const NarrowBase *base, const uint32_t *index,
                            uint64_t *powers) {
    NarrowModuli moduli;
    NarrowLanes lanes;
    narrow_set_moduli(plan, base, index, &moduli);
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        narrow_store(&lanes, i, narrow_begin(plan, narrow_modulus(&moduli, i)));
    // These numbers are wider than fp64_shift expects. But its digit is below 1.64 * 2^44 and so
    // still within 0.51, its high remainder is below 2^51 S, and its products are below 2^46 S.
    if (plan->ladder.shift != 1) {
        EACH_LANE
        for (int i = 0; i < POWER_LANES; i++)
            narrow_store(&lanes, i,
                         fp64_shift(&plan->ladder, narrow_load(&lanes, i), plan->ladder.shift,
                                    (Fp64){moduli.once.high[i], moduli.once.low[i]},
                                    moduli.once.inverse[i]));
    }
    EACH_BIT(plan->ladder.exponent, plan->ladder.steps,
             narrow_square_lanes(plan, &moduli, &lanes, true, NULL),
             narrow_square_lanes(plan, &moduli, &lanes, false, NULL));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        powers[i] = narrow_residue(plan, narrow_load(&lanes, i), narrow_divisor(&moduli.once, i));
}
