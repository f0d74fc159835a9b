// Tests candidates q = k m + 1 of up to 288 bits by a chain of Montgomery squarings, in integers.
// wide_plan.h says which power is computed, and chooses the limbs. This one source serves every
// width, on the GPU and on the CPU.
//
// Limbs hold at most 30 bits, so a whole column of products fits 64 bits and there are no carry
// chains. Numbers are signed, with the sign in the top limb, and a reduction subtracts its multiple
// of q. So the one condition is q < R: if -q < x < R, then (x^2 - M q) / R lies in the same range
// for any M from 0 to R - 1. No bit is kept spare, and no subtraction is conditional.
//
// A shape must be a constant at each call, so that the loops unroll.
#pragma once

#include "kernels/arith/wide_limb.h"
#include "kernels/arith/wide_plan.h"

// Runs i over the limbs. The bound is fixed, because nvcc unrolls before it inlines.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_WIDE_LIMB(i)                                                                          \
    UNROLL                                                                                         \
    for (int i = 0; i < WIDE_MAX_LIMBS; i++)                                                       \
        if (i < shape.limbs)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    Limb limb[WIDE_MAX_LIMBS];
} WideNumber;

// One candidate's chain of squarings.
typedef struct {
    WideNumber x;
    WideNumber minus_q; // This has the multiplied limbs of q, each negated.
    Limb inverse;       // This is 1/q mod 2^32, which only a full shape needs.
} WideChain;

WIDE_STEP Limb limb_of(Sum sum, LimbSize size) {
    return (Limb)sum & limb_from(size.mask);
}

// Newton's steps take the 3 correct bits of an odd number to 48.
WIDE_STEP Limb limb_inverse(Limb odd) {
    Limb inverse = odd;
    UNROLL
    for (int i = 0; i < 4; i++)
        inverse = low_product(inverse, (Limb)(2 - (Sum)low_product(odd, inverse)));
    return inverse;
}

// k fits three limbs, since it fits the multiplied ones, and those of a full shape have 30 bits.
// The sum is the complement of q, whose limbs less the mask are those of q, negated. If nvcc saw a
// negation, it would fold that into every product and make two instructions of each.
WIDE_STEP void wide_begin(WideChain *chain, const WidePlan *plan, Word k, WideShape shape) {
    const LimbSize size = plan->size;
    const int lowest = shape.limbs - shape.multiplied;
    const Limb digits[3] = {limb_of((Sum)k, size), limb_of((Sum)(k >> size.bits), size),
                            (Limb)(k >> 2 * size.bits)};
    Sum sum = limb_from(lowest ? -1 : -2);
    EACH_WIDE_LIMB(i) {
        chain->x.limb[i] = limb_from(plan->seed[i]);
        if (i < lowest) continue;
        UNROLL
        for (int j = 0; j < 3; j++)
            if (i - j >= lowest) sum = signed_mad(digits[j], limb_from(plan->minus_m[i - j]), sum);
        chain->minus_q.limb[i] = limb_of(sum, size) - limb_from(size.mask);
        sum = signed_shift(sum, size.bits);
    }
    if (!lowest) chain->inverse = limb_inverse(-chain->minus_q.limb[0]);
}

// Adds a column's share of x^2 if `is_square` is set, and of -M q, apart from q's lowest limb.
//
// A column gains at most 8 products below 2^60, or 10 below 2^58, and a carry below 2^33. It loses
// one such product for each multiplied limb, and 2 more if x is negative. Only a full shape of 7
// limbs could lose more than 8, and there q has at most 192 bits, so the top limbs are small.
WIDE_STEP Sum wide_column(Sum sum, int column, const WideChain *chain, const WideNumber *multiple,
                          bool is_square, WideShape shape) {
    const Limb *x = chain->x.limb;
    EACH_WIDE_LIMB(i) {
        const int j = column - i;
        if (j < 0 || j >= shape.limbs) continue;
        if (is_square && i <= j) sum = signed_mad(i < j ? x[i] + x[i] : x[i], x[j], sum);
        if (j > 0 && j >= shape.limbs - shape.multiplied)
            sum = signed_mad(multiple->limb[i], chain->minus_q.limb[j], sum);
    }
    return sum;
}

// Replaces x by x^2 / R mod q if `is_square` is set, and otherwise by `factor` x / R - 1. Unless
// the shape is full, q's lowest limb is 1. A column's low bits are then the digit of M, and the
// carry drops them.
WIDE_STEP void wide_reduce(WideChain *chain, bool is_square, int32_t factor, LimbSize size,
                           WideShape shape) {
    WideNumber multiple, result;
    Sum sum = limb_from(0);
    EACH_WIDE_LIMB(column) {
        if (!is_square) sum = signed_mad(chain->x.limb[column], limb_from(factor), sum);
        sum = wide_column(sum, column, chain, &multiple, is_square, shape);
        if (shape.multiplied < shape.limbs) {
            multiple.limb[column] = limb_of(sum, size);
        } else {
            multiple.limb[column] = limb_of(low_product((Limb)sum, chain->inverse), size);
            sum = signed_mad(multiple.limb[column], chain->minus_q.limb[0], sum);
        }
        sum = signed_shift(sum, size.bits);
    }
    if (!is_square) sum -= 1;
    EACH_WIDE_LIMB(i) {
        sum = wide_column(sum, shape.limbs + i, chain, &multiple, is_square, shape);
        result.limb[i] = i + 1 < shape.limbs ? limb_of(sum, size) : (Limb)sum;
        sum = signed_shift(sum, size.bits);
    }
    EACH_WIDE_LIMB(i) chain->x.limb[i] = result.limb[i];
}

WIDE_STEP void wide_square(WideChain *chain, LimbSize size, WideShape shape) {
    wide_reduce(chain, true, 0, size, shape);
}

// Returns the low 64 bits of (2^(-m/2) - 1) mod q, after the plan's squarings. The last reduction
// gives a number from 1 - q to 1, since the power is prime to q. So the power less 1 is from -q to
// 0.
WIDE_STEP Word wide_end(WideChain *chain, const WidePlan *plan, Word k, WideShape shape) {
    wide_reduce(chain, false, plan->factor, plan->size, shape);
    const Word is_negative = -((Word)(Sum)chain->x.limb[shape.limbs - 1] >> 63);
    Word low = (Word)limb_from(0);
    EACH_WIDE_LIMB(i)
    low = (low << plan->size.bits) + (Word)(Sum)chain->x.limb[shape.limbs - 1 - i];
    return low + ((k * plan->low_m + 1) & is_negative);
}
