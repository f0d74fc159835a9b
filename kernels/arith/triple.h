// Arithmetic on three whole 32-bit words, modulo an odd q from 2^57 to 2^91. It is for GPUs, which
// carry between words at no cost. This file has every step that the `int` and `fp32` kernels share
// at those sizes, and the integer squaring. fp32.h has the other squaring.
//
// No number is ever negative. A squaring takes x < 3q to below 1.5q, so its result may be doubled.
// Relative errors are in units of u = 2^-24, which is the most that one rounding of a float costs.
#pragma once

#include "kernels/arith/power.h"

enum { TRIPLE_LEAST_BITS = 58, TRIPLE_MOST_BITS = 91, TRIPLE_RADIX_BITS = 96, TRIPLE_SHIFT = 19 };

typedef struct {
    uint32_t word[3];
} Triple;

typedef struct {
    Triple first, stride;
    uint32_t minus_first, minus_stride; // The lowest words, negated.
} TripleBase;

typedef struct {
    Triple q, minus;  // `minus` is 2^96 - q.
    uint32_t inverse; // This is -1/q mod 2^32.
    float estimate;   // This is triple_estimate(q).
    float reciprocal; // This is a little less than 2^TRIPLE_SHIFT / estimate.
} TripleModulus;

static inline unsigned triple_max_bits(unsigned least_bits) {
    return least_bits < TRIPLE_LEAST_BITS ? 0 : TRIPLE_MOST_BITS;
}

PORTABLE Triple triple_of(u128 value) {
    Triple x = {{u128_word(value, 0), u128_word(value, 32), u128_word(value, 64)}};
    return x;
}

PORTABLE TripleBase triple_base(u128 first, u128 stride) {
    TripleBase base = {triple_of(first), triple_of(stride), 0 - u128_word(first, 0),
                       0 - u128_word(stride, 0)};
    return base;
}

PORTABLE uint64_t triple_lower(Triple x) {
    return dword_join(x.word[0], x.word[1]);
}

// These two work mod 2^96.
PORTABLE Triple triple_add(Triple x, Triple y) {
#ifdef __CUDA_ARCH__
    asm("add.cc.u32 %0, %0, %3; addc.cc.u32 %1, %1, %4; addc.u32 %2, %2, %5;"
        : "+r"(x.word[0]), "+r"(x.word[1]), "+r"(x.word[2])
        : "r"(y.word[0]), "r"(y.word[1]), "r"(y.word[2]));
    return x;
#else
    uint64_t lower = triple_lower(x) + triple_lower(y);
    Triple sum = {{dword_lower(lower), dword_upper(lower),
                   x.word[2] + y.word[2] + (lower < triple_lower(x))}};
    return sum;
#endif
}

PORTABLE Triple triple_subtract(Triple x, Triple y) {
#ifdef __CUDA_ARCH__
    asm("sub.cc.u32 %0, %0, %3; subc.cc.u32 %1, %1, %4; subc.u32 %2, %2, %5;"
        : "+r"(x.word[0]), "+r"(x.word[1]), "+r"(x.word[2])
        : "r"(y.word[0]), "r"(y.word[1]), "r"(y.word[2]));
    return x;
#else
    uint64_t lower = triple_lower(x) - triple_lower(y);
    Triple difference = {{dword_lower(lower), dword_upper(lower),
                          x.word[2] - y.word[2] - (lower > triple_lower(x))}};
    return difference;
#endif
}

PORTABLE Triple triple_choose(bool takes_x, Triple x, Triple y) {
    Triple chosen = {{takes_x ? x.word[0] : y.word[0], takes_x ? x.word[1] : y.word[1],
                      takes_x ? x.word[2] : y.word[2]}};
    return chosen;
}

PORTABLE bool triple_is_negative(Triple difference) {
    return (int32_t)difference.word[2] < 0;
}

// Returns x 2^bits mod 2^96, for up to 31 bits.
PORTABLE Triple triple_left(Triple x, unsigned bits) {
    Triple shifted = {{x.word[0] << bits, word_shift_in(x.word[0], x.word[1], bits),
                       word_shift_in(x.word[1], x.word[2], bits)}};
    return shifted;
}

// Returns twice a word, given another that is below 2^31. nvcc would give a plain doubling to the
// multiplier, which is the busiest unit, but it has to leave this one to the shifter.
PORTABLE uint32_t word_double(uint32_t word, uint32_t small) {
    return word_shift_in(small, word, 1);
}

PORTABLE Triple triple_double(Triple x, TripleModulus m) {
    Triple twice = triple_left(x, 1);
    twice.word[0] = word_double(x.word[0], m.q.word[2]);
    return twice;
}

// Returns x + factor y mod 2^96.
PORTABLE Triple triple_mad(Triple x, uint32_t factor, Triple y) {
    Column low = {triple_lower(x), x.word[2]};
    low = column_add_two(low, factor, y.word[0], factor, y.word[2]);
    uint64_t high = dword_mad(factor, y.word[1], column_carry(low));
    Triple sum = {{dword_lower(low.sum), dword_lower(high), dword_upper(high)}};
    return sum;
}

// Returns x / 2^64, within 2u. The lowest word is left out, which takes up to 2^-25 q off x.
PORTABLE float triple_estimate(Triple x) {
    return fmaf((float)x.word[1], 0x1p-32F, (float)x.word[2]);
}

// Takes 9u off a float_reciprocal, and scales it. The estimate of q errs by 2.5u, its reciprocal by
// 2u and this product by u. So the result is from 3.5u to 14.5u too small, and a quotient that
// errs by 3u more is never too great.
PORTABLE float triple_bias(float reciprocal) {
    return reciprocal * ((1 - 9 * 0x1p-24F) * (1 << TRIPLE_SHIFT));
}

PORTABLE TripleModulus triple_candidate(const TripleBase *base, uint32_t index) {
    TripleModulus m;
    m.q = triple_mad(base->first, index, base->stride);
    // nvcc would negate a word again in every squaring to save a register, if one step could do it.
    const Triple zero = {{0}};
    m.minus = triple_subtract(zero, m.q);
    m.minus.word[0] = word_mad(index, base->minus_stride, base->minus_first);
    m.inverse = word_minus_inverse(m.q.word[0]);
    m.estimate = triple_estimate(m.q);
    m.reciprocal = triple_bias(float_reciprocal(m.estimate));
    return m;
}

// A number times 2^TRIPLE_SHIFT, and the multiple of q that is still to be taken off it.
typedef struct {
    Triple shifted;
    uint32_t quotient;
} TripleShift;

// A shift keeps x < 2.3q. The quotient is below 2.3 * 2^19. The estimate and the product err by 3u,
// so it is short by 17.5u at most, which is 1.26. The lowest word of x loses 2^-6 more, and
// rounding down less than 1.
PORTABLE TripleShift triple_shift_begin(Triple x, TripleModulus m) {
    TripleShift shift = {triple_left(x, TRIPLE_SHIFT),
                         (uint32_t)(triple_estimate(x) * m.reciprocal)};
    return shift;
}

PORTABLE Triple triple_shift_end(TripleShift shift, TripleModulus m) {
    return triple_mad(shift.shifted, shift.quotient, m.minus);
}

// Returns x 2^TRIPLE_SHIFT mod q.
PORTABLE Triple triple_shift(Triple x, TripleModulus m) {
    return triple_shift_end(triple_shift_begin(x, m), m);
}

// Returns x / 2^32 mod q. For x < 3q the result is below q + 2^-30 q.
PORTABLE Triple triple_divide(Triple x, TripleModulus m) {
    const uint32_t digit = x.word[0] * m.inverse;
    Column low = {triple_lower(x), x.word[2]};
    Column middle = column_of(column_carry(column_add(low, digit, m.q.word[0])));
    middle = column_add(middle, digit, m.q.word[1]);
    uint64_t high = dword_mad(digit, m.q.word[2], column_carry(middle));
    Triple quotient = {{dword_lower(middle.sum), dword_lower(high), dword_upper(high)}};
    return quotient;
}

// Returns the residue of x < 3q in [0, q).
PORTABLE Triple triple_least(Triple x, TripleModulus m) {
    UNROLL
    for (int i = 0; i < 2; i++) {
        Triple less = triple_subtract(x, m.q);
        x = triple_choose(triple_is_negative(less), x, less);
    }
    return x;
}

// Both squarings begin with this. x^2 is x0^2 + 2^32 x0 `twice` + 2^64 (x >> 32)^2.
typedef struct {
    uint32_t twice[2]; // This is x >> 32, doubled.
    uint32_t digit;    // Montgomery's first digit, which clears column 0 when it multiplies q.
    Column column;     // Column 1, with no multiple of q in it yet.
} SquareStart;

// Column 0 carries less than 2^33, and twice[0] is at most 2^32 - 2, so their sum fits 64 bits.
PORTABLE SquareStart triple_square_start(Triple x, TripleModulus m) {
    SquareStart start;
    start.twice[0] = word_double(x.word[1], x.word[2]);
    start.twice[1] = word_shift_in(x.word[1], x.word[2], 1);
    Column first = column_of(dword_mad(x.word[0], x.word[0], 0));
    start.digit = word_mad(dword_lower(first.sum), m.inverse, 0);
    first = column_add(first, start.digit, m.q.word[0]);
    start.column = column_of(dword_mad(x.word[0], start.twice[0], column_carry(first)));
    return start;
}

// Returns x^2 / 2^96 mod q, by Montgomery's method, with 15 wide products. The result is below
// 9 q^2 / 2^96 + q < 1.3q. The top words of 2x and q are below 2^30 and 2^27, so each column can
// start with their two products and not overflow.
PORTABLE Triple triple_square(Triple x, TripleModulus m) {
    const SquareStart start = triple_square_start(x, m);
    const uint32_t *q = m.q.word, first = start.digit;

    Column column = column_add(start.column, first, q[1]);
    const uint32_t second = word_mad(dword_lower(column.sum), m.inverse, 0);
    uint64_t carry = column_carry(column_add(column, second, q[0]));

    column = column_of(dword_mad(first, q[2], dword_mad(x.word[0], start.twice[1], carry)));
    column = column_add(column_add(column, x.word[1], x.word[1]), second, q[1]);
    const uint32_t third = word_mad(dword_lower(column.sum), m.inverse, 0);
    carry = column_carry(column_add(column, third, q[0]));

    column = column_of(
        dword_mad(second, q[2], dword_mad(x.word[1], word_double(x.word[2], x.word[2]), carry)));
    column = column_add(column, third, q[1]);

    uint64_t top = dword_mad(third, q[2], dword_mad(x.word[2], x.word[2], column_carry(column)));
    Triple square = {{dword_lower(column.sum), dword_lower(top), dword_upper(top)}};
    return square;
}
