// Chooses how wide_power.h holds the candidates q = k m + 1 of one sweep, for k below 2^64 and q
// below 2^288.
//
// A shape is a number of limbs, and how many of the top ones a reduction multiplies by. If m is
// 2^N, the limbs of q that lie below bit N are 1, 0, 0 and so on, and only the two or three that
// hold k cost products. The bits in a limb are chosen at run time, so that k begins near the start
// of a limb. Any other q takes a full shape, in which every limb is multiplied.
#pragma once

#include "kernels/progression/wheel.h"

enum { WIDE_MAX_LIMBS = 10, WIDE_MAX_BITS = 288 };

// The shapes, as EACH(limbs, multiplied limbs). One of them fits every Fermat candidate, and every
// double Mersenne candidate up to P = 127.
// clang-format off
#define WIDE_SHAPES(EACH) \
    EACH(3, 2) EACH(4, 2) EACH(5, 2) EACH(6, 2) EACH(7, 2) EACH(8, 2) EACH(9, 2) EACH(10, 2) \
    EACH(4, 3) EACH(5, 3) EACH(6, 3) EACH(7, 3) EACH(8, 3) EACH(9, 3) EACH(10, 3) \
    EACH(3, 3) EACH(4, 4) EACH(5, 5) EACH(6, 6) EACH(7, 7)
// clang-format on

typedef struct {
    int limbs, multiplied;
} WideShape;

// These make a shape's entry in a table, and its label in a switch.
#define WIDE_SHAPE_ENTRY(limbs, multiplied) {limbs, multiplied},
#define WIDE_SHAPE_KEY(limbs, multiplied) ((limbs)*16 + (multiplied))

typedef struct {
    uint32_t bits;
    int32_t mask;
} LimbSize;

typedef struct {
    WideShape shape;
    LimbSize size;
    int squarings;
    int32_t factor; // The last reduction also multiplies by this, which is 1 or 2.
    int32_t seed[WIDE_MAX_LIMBS], minus_m[WIDE_MAX_LIMBS];
    uint64_t low_m; // This is m mod 2^64.
} WidePlan;

#ifndef __OPENCL_C_VERSION__
#include "kernels/progression/sweep.h"

// A column of a square has up to `limbs` products, whose sum must stay below 2^63.
static inline uint32_t wide_limb_bits(WideShape shape, Multiplier multiplier) {
    const uint32_t most = shape.limbs <= 8 ? 30 : 29;
    if (shape.multiplied == shape.limbs) return most;
    const uint32_t zeros = multiplier.less ? 0 : multiplier.bits;
    return LESSER(most, zeros / (uint32_t)(shape.limbs - shape.multiplied));
}

// Says whether every candidate up to that of `k` is below R, which is 2 to the bits of all limbs.
static inline bool wide_shape_fits(WideShape shape, Multiplier multiplier, uint64_t k) {
    return multiplier.bits + u128_bits(k) <=
           wide_limb_bits(shape, multiplier) * (uint32_t)shape.limbs;
}

// Counts the products of one squaring with its reduction.
static inline int wide_shape_cost(WideShape shape) {
    return shape.limbs * (shape.limbs + 1) / 2 + shape.limbs * shape.multiplied;
}

// Returns the cheapest shape that fits, or one of 0 limbs if none does.
static inline WideShape wide_shape_choose(Multiplier multiplier, uint64_t k) {
    static const WideShape shapes[] = {WIDE_SHAPES(WIDE_SHAPE_ENTRY)};
    WideShape best = {0, 0};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (wide_shape_fits(shapes[i], multiplier, k) &&
            (!best.limbs || wide_shape_cost(shapes[i]) < wide_shape_cost(best)))
            best = shapes[i];
    return best;
}

// Writes the limbs of 2^bits times `sign`.
static inline void wide_limbs_set(int32_t *limbs, uint32_t bits, int32_t sign, LimbSize size) {
    for (uint32_t i = 0; i < WIDE_MAX_LIMBS; i++)
        limbs[i] = i == bits / size.bits ? sign * (1 << bits % size.bits) : 0;
}

// Plans the power 2^(-m/2) mod q for a wide sweep, whose multiplier m must be 2^bits or 2^bits - 2.
//
// In Montgomery's form, 2^-(2^j) is the plain number R / 2^(2^j). The chain starts there, for the
// largest j that leaves a whole number, and so needs no division by q.
static inline WidePlan wide_plan(const Sweep *sweep) {
    const Multiplier m = sweep->multiplier;
    WidePlan plan;
    plan.shape = wide_shape_choose(m, (uint64_t)sweep->first + (sweep->count - 1));
    plan.size.bits = wide_limb_bits(plan.shape, m);
    plan.size.mask = (1 << plan.size.bits) - 1;
    const uint32_t radix_bits = plan.size.bits * (uint32_t)plan.shape.limbs;
    const uint32_t skipped = LESSER(u128_bits(radix_bits / 2), m.bits - 1);
    plan.squarings = (int)(m.bits - 1 - skipped);
    plan.factor = m.less ? 2 : 1;
    wide_limbs_set(plan.seed, radix_bits - (1U << skipped), 1, plan.size);
    wide_limbs_set(plan.minus_m, m.bits, -1, plan.size);
    plan.minus_m[0] += (int32_t)m.less;
    plan.low_m = (m.bits < 64 ? 1ULL << m.bits : 0) - m.less;
    return plan;
}
#endif
