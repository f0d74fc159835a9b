// Computes 2^p mod q in integers, for odd q from 3 to 2^128, by Montgomery's method on 2 to 5
// limbs. power.h describes the steps that every kind of arithmetic has.
//
// Limbs hold 30 bits, so a whole column of products fits 64 bits and there are no carry chains.
// With R = 2^(30 limbs), the one condition is q < R/8. Then x < 2q holds throughout, with no
// conditional subtraction. Squaring 2^a gives 2^(2a)/R, so a ladder that starts from R 2^e over the
// bits of p - log2 R ends on 2^p itself, and nothing is converted back.
//
// `limbs` must be a constant at each call, so that the loops unroll.
#pragma once

#include "kernels/arith/power.h"

enum { MONT_LIMB_BITS = 30, MONT_MAX_LIMBS = 5, MONT_MAX_SHIFT = 18 };
#define MONT_MASK ((1U << MONT_LIMB_BITS) - 1)

// Runs i over the limbs. The bound is fixed, because nvcc unrolls before it inlines.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_LIMB(i)                                                                               \
    UNROLL                                                                                         \
    for (int i = 0; i < MONT_MAX_LIMBS; i++)                                                       \
        if (i < limbs)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    uint32_t limb[MONT_MAX_LIMBS];
} Limbs;

typedef struct {
    uint64_t ladder; // The exponent less log2 R.
    int steps;       // This many squarings follow the start.
    int shifts;      // This many doublings take the seed to the start.
    Limbs seed;      // The seed is a power of two below q.
} MontPlan;

typedef struct {
    Limbs first, stride;
} MontBase;

// Returns the most bits that q may have.
static inline unsigned mont_max_bits(int limbs) {
    return (unsigned)LESSER(MONT_LIMB_BITS * limbs - 3, 128);
}

// These give the same limit in the form that SweepKernel.max_bits takes.
#define MONT_MAX_BITS(limbs)                                                                       \
    static inline unsigned mont_max_bits_##limbs(unsigned least_bits) {                            \
        (void)least_bits;                                                                          \
        return mont_max_bits(limbs);                                                               \
    }
MONT_MAX_BITS(2)
MONT_MAX_BITS(3)
MONT_MAX_BITS(4)
MONT_MAX_BITS(5)

PORTABLE Limbs mont_limbs(u128 value) {
    Limbs x;
    UNROLL
    for (int i = 0; i < MONT_MAX_LIMBS; i++)
        x.limb[i] = u128_word(value, MONT_LIMB_BITS * (unsigned)i) & MONT_MASK;
    return x;
}

#ifndef __OPENCL_C_VERSION__
// Every q must have at least `least_bits` bits.
static inline MontPlan mont_plan(uint64_t exponent, unsigned least_bits, int limbs) {
    // Past 2^64 or so, one squaring is cheaper than the shifts that would replace it.
    const uint64_t radix = MONT_LIMB_BITS * (uint64_t)limbs, longest_start = 63;
    MontPlan plan;
    plan.ladder = exponent > radix ? exponent - radix : 0;
    for (plan.steps = 0; plan.ladder >> plan.steps > longest_start;) plan.steps++;
    uint64_t start = plan.steps ? radix + (plan.ladder >> plan.steps) : exponent;
    uint64_t seed = LESSER(start, least_bits - 1);
    plan.seed = mont_limbs((u128)1 << seed);
    plan.shifts = (int)(start - seed);
    return plan;
}
#endif

PORTABLE MontBase mont_base(u128 first, u128 stride) {
    MontBase base = {mont_limbs(first), mont_limbs(stride)};
    return base;
}

PORTABLE Limbs mont_candidate(const MontBase *base, uint32_t index, int limbs) {
    Limbs q = {{0}};
    uint64_t sum = 0;
    EACH_LIMB(i) {
        sum += base->first.limb[i] + (uint64_t)index * base->stride.limb[i];
        q.limb[i] = (uint32_t)sum & MONT_MASK;
        sum >>= MONT_LIMB_BITS;
    }
    return q;
}

// Returns x / 2^60, within a relative 5 * 2^-24. The scale keeps 2^129 inside a float's range.
PORTABLE float mont_estimate(Limbs x, int limbs) {
    float sum = 0, weight = 0x1p-60F;
    EACH_LIMB(i) {
        sum += (float)x.limb[i] * weight;
        if (i + 1 < limbs) weight *= 0x1p30F;
    }
    return sum;
}

// Returns the estimate of 1/q for mont_shift. Two estimates, the reciprocal and two products err by
// a relative 14 * 2^-24 at most, so the bias of 16 * 2^-24 makes every quotient an underestimate.
PORTABLE float mont_reciprocal(Limbs q, int limbs) {
    return (1 - 0x1p-20F) * float_reciprocal(mont_estimate(q, limbs));
}

// Returns x 2^bits mod q, for bits <= MONT_MAX_SHIFT. The true quotient is below 2^19, and its
// estimate is short by a relative 2^-19 at most, which is less than 1. Rounding down loses less
// than 1 more.
PORTABLE Limbs mont_shift(Limbs x, Limbs q, float reciprocal, int bits, int limbs) {
    int32_t factor = 1 << bits;
    int32_t less = -(int32_t)(mont_estimate(x, limbs) * reciprocal * (float)factor);
    int64_t sum = 0;
    EACH_LIMB(i) {
        sum += (int64_t)(int32_t)x.limb[i] * factor + (int64_t)(int32_t)q.limb[i] * less;
        x.limb[i] = (uint32_t)sum & MONT_MASK;
        sum >>= MONT_LIMB_BITS;
    }
    return x;
}

// Returns x^2 / R mod q, or 2 x^2 / R mod q if `twice` is set. A column holds at most 3 * limbs
// products of 2^60 and a carry of 2^34, which together are below 2^64. The result is below (8 q^2 +
// R q) / R < 2q.
PORTABLE Limbs mont_square(Limbs x, Limbs q, uint32_t inverse, bool twice, int limbs) {
    Limbs multiple = {{0}}, result = {{0}};
    uint64_t sum = 0;
    UNROLL
    for (int column = 0; column < 2 * MONT_MAX_LIMBS - 1; column++) {
        if (column >= 2 * limbs - 1) continue;
        EACH_LIMB(i) {
            int j = column - i;
            if (j < 0 || j >= limbs) continue;
            if (i <= j) sum = dword_mad(x.limb[i] << (twice + (i < j)), x.limb[j], sum);
            if (j > 0) sum = dword_mad(multiple.limb[i], q.limb[j], sum);
        }
        if (column < limbs) {
            multiple.limb[column] = (uint32_t)sum * inverse & MONT_MASK;
            sum = dword_mad(multiple.limb[column], q.limb[0], sum);
        } else {
            result.limb[column - limbs] = (uint32_t)sum & MONT_MASK;
        }
        sum >>= MONT_LIMB_BITS;
    }
    result.limb[limbs - 1] = (uint32_t)sum;
    return result;
}

// Returns x / R mod q, for any x. The result is at most q.
PORTABLE Limbs mont_divide(Limbs x, Limbs q, uint32_t inverse, int limbs) {
    EACH_LIMB(round) {
        uint32_t multiple = x.limb[0] * inverse & MONT_MASK;
        uint64_t sum = 0;
        EACH_LIMB(i) {
            sum += x.limb[i] + (uint64_t)multiple * q.limb[i];
            if (i) x.limb[i - 1] = (uint32_t)sum & MONT_MASK;
            sum >>= MONT_LIMB_BITS;
        }
        x.limb[limbs - 1] = (uint32_t)sum;
    }
    return x;
}

// Returns x + y - z, which must lie within R of 0. The top limb keeps the sign, and x may be
// negative.
PORTABLE Limbs mont_sum(Limbs x, Limbs y, Limbs z, int limbs) {
    int32_t carry = 0;
    EACH_LIMB(i) {
        uint32_t sum = x.limb[i] + y.limb[i] - z.limb[i] + (uint32_t)carry;
        x.limb[i] = i + 1 < limbs ? sum & MONT_MASK : sum;
        carry = (int32_t)sum >> MONT_LIMB_BITS;
    }
    return x;
}

PORTABLE bool mont_is_negative(Limbs sum, int limbs) {
    return (int32_t)sum.limb[limbs - 1] < 0;
}

PORTABLE Limbs mont_times_four(Limbs x, int limbs) {
    Limbs result = {{0}};
    EACH_LIMB(i)
    result.limb[i] = (x.limb[i] << 2 & MONT_MASK) | (i ? x.limb[i - 1] >> (MONT_LIMB_BITS - 2) : 0);
    return result;
}

PORTABLE Limbs mont_choose(bool takes_x, Limbs x, Limbs y, int limbs) {
    EACH_LIMB(i) x.limb[i] = takes_x ? x.limb[i] : y.limb[i];
    return x;
}

// Returns x's residue in [0, q).
PORTABLE Limbs mont_least(Limbs x, Limbs q, int limbs) {
    const Limbs zero = {{0}}, less = mont_sum(x, zero, q, limbs);
    return mont_choose(mont_is_negative(less, limbs), x, less, limbs);
}

// Returns the low 64 bits of x's residue in [0, q).
PORTABLE uint64_t mont_residue(Limbs x, Limbs q, int limbs) {
    int32_t borrow = 0;
    uint64_t x_low = 0, q_low = 0;
    EACH_LIMB(i) {
        borrow = ((int32_t)x.limb[i] - (int32_t)q.limb[i] + borrow) >> MONT_LIMB_BITS;
        if (MONT_LIMB_BITS * i >= 64) continue;
        x_low |= (uint64_t)x.limb[i] << (MONT_LIMB_BITS * i % 64);
        q_low |= (uint64_t)q.limb[i] << (MONT_LIMB_BITS * i % 64);
    }
    return borrow ? x_low : x_low - q_low;
}

// One number for each lane, as parallel arrays, which is the form that a CPU's compiler vectorises.
typedef struct {
    uint32_t limb[MONT_MAX_LIMBS][POWER_LANES];
} LimbLanes;

PORTABLE Limbs mont_load(const LimbLanes *lanes, int lane, int limbs) {
    Limbs x = {{0}};
    EACH_LIMB(i) x.limb[i] = lanes->limb[i][lane];
    return x;
}

PORTABLE void mont_store(LimbLanes *lanes, int lane, Limbs x, int limbs) {
    EACH_LIMB(i) lanes->limb[i][lane] = x.limb[i];
}

PORTABLE void mont_square_lanes(LimbLanes *x, const LimbLanes *q, const uint32_t *inverse,
                                bool twice, int limbs) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Limbs square =
            mont_square(mont_load(x, i, limbs), mont_load(q, i, limbs), inverse[i], twice, limbs);
        mont_store(x, i, square, limbs);
    }
}

// Puts a candidate in each lane, with what mont_square and mont_shift need of it.
PORTABLE void mont_begin(LimbLanes *q, uint32_t *inverse, float *reciprocal, const MontBase *base,
                         const uint32_t *index, int limbs) {
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) {
        Limbs candidate = mont_candidate(base, index[i], limbs);
        mont_store(q, i, candidate, limbs);
        inverse[i] = word_minus_inverse(candidate.limb[0]);
        reciprocal[i] = mont_reciprocal(candidate, limbs);
    }
}

PORTABLE void mont_shift_lanes(LimbLanes *x, const LimbLanes *q, const float *reciprocal, int bits,
                               int limbs) {
    for (int left = bits; left > 0; left -= MONT_MAX_SHIFT) {
        EACH_LANE
        for (int i = 0; i < POWER_LANES; i++) {
            Limbs shifted = mont_shift(mont_load(x, i, limbs), mont_load(q, i, limbs),
                                       reciprocal[i], LESSER(left, MONT_MAX_SHIFT), limbs);
            mont_store(x, i, shifted, limbs);
        }
    }
}

// Finds the low 64 bits of 2^exponent mod q, for POWER_LANES candidates.
PORTABLE void mont_powers(const MontPlan *plan, const MontBase *base, const uint32_t *index,
                          uint64_t *powers, int limbs) {
    LimbLanes x, q;
    uint32_t inverse[POWER_LANES];
    float reciprocal[POWER_LANES];
    mont_begin(&q, inverse, reciprocal, base, index, limbs);
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++) mont_store(&x, i, plan->seed, limbs);
    mont_shift_lanes(&x, &q, reciprocal, plan->shifts, limbs);
    EACH_BIT(plan->ladder, plan->steps, mont_square_lanes(&x, &q, inverse, true, limbs),
             mont_square_lanes(&x, &q, inverse, false, limbs));
    EACH_LANE
    for (int i = 0; i < POWER_LANES; i++)
        powers[i] = mont_residue(mont_load(&x, i, limbs), mont_load(&q, i, limbs), limbs);
}
