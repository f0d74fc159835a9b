// What the tests of kernels/arith/ share: operands at and near the arithmetic's bounds, and checks
// of its results on GMP.
#pragma once

#include "kernels/arith/fp64.h"
#include "tests/unit/support.h"

typedef __int128 i128;

// Returns (x^2 * 2^shift) mod q, for a shift of either sign.
u128 scaled_square(u128 x, int shift, u128 q);

// A progression whose candidates all have from `least` to `most` bits, and indices into it that
// include both ends.
typedef struct {
    u128 first, stride;
    uint32_t index[POWER_LANES];
} Progression;

Progression draw_progression(Random *random, unsigned least, unsigned most);

// Draws an exponent with 2^exponent > q. It is often one of the smallest, and may have up to 64
// bits.
uint64_t draw_exponent(Random *random, unsigned most_bits);

void check_powers(uint64_t p, const Progression *drawn, const uint64_t *powers);

// Draws an x at or near the limits that a squaring allows: |x| <= q percent / 100 and |low| <= S.
Fp64 draw_operand(Random *random, u128 q, unsigned split, unsigned percent);

// Requires x to be within those bounds, for a percent of up to 200, and returns x mod q.
u128 check_fp64(const Fp64Plan *plan, Fp64 x, u128 q, unsigned percent);
