// Squares modulo an odd q from 2^64 to 2^80, in integers and floats together. It is for GPUs with
// slow FP64. The numbers and the other steps are those of triple.h.
//
// With R = 2^64, a square is reduced from both ends: x' = (x^2 + M q) / R - Q q. Montgomery's two
// digits M come from the integers, and leave Barrett's digit Q short enough for a float. The
// integers find the two lower words of x' exactly. The top word would need the upper halves of five
// more products. Floats estimate what those add up to, and the exact words then round the estimate.
// That leaves 10 wide products of the 15 in triple_square, and each costs as much as four other
// instructions.
//
// A word below 2^24 has the same bits as a float of that many times 2^-149, so most conversions
// between the two cost nothing. The device must not flush such subnormal floats to zero.
//
// The comments count in units of R, and name x = X + f and q = Y + g, with X and Y whole. So
//     q < 2^16,    and x < 3q < 2^18.
#pragma once

#include "kernels/arith/triple.h"

enum { FP32_LEAST_BITS = 65, FP32_MOST_BITS = 80, FP32_RADIX_BITS = 64 };

typedef struct {
    uint64_t lower; // As one value, the two lower words stay in the pair of registers they end in.
    uint32_t top;
    float fraction; // This is f 2^-125, cut to 24 bits.
} Fp32;

typedef struct {
    float reciprocal; // This is the modulus's reciprocal, scaled to 2^-23 / q.
    float fraction;   // This is (1 - g) 2^23, and 1 - g is within 2^-25 + 2^-32.
} Fp32Modulus;

static inline unsigned fp32_max_bits(unsigned least_bits) {
    return least_bits < FP32_LEAST_BITS ? 0 : FP32_MOST_BITS;
}

#ifdef __OPENCL_C_VERSION__
#define fp32_from_bits(bits) as_float(bits)
#define fp32_to_bits(value) as_uint(value)
#else
PORTABLE float fp32_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint32_t fp32_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
#endif

// Returns a b, rounded down to a multiple of 2^-149. It needs 0 <= a b < 2^-125. Only CUDA can
// choose how a product rounds. Elsewhere the product's error underflows to a zero whose sign says
// whether the product was rounded up.
PORTABLE float fp32_product_down(float a, float b) {
#ifdef __CUDA_ARCH__
    return __fmul_rz(a, b);
#else
    const float nearest = a * b;
    return fp32_from_bits(fp32_to_bits(nearest) - (fp32_to_bits(fmaf(a, b, -nearest)) >> 31));
#endif
}

PORTABLE float fp32_fraction(uint32_t middle_word) {
    return fp32_from_bits(middle_word >> 8);
}

PORTABLE Fp32 fp32_of(Triple triple) {
    Fp32 x = {triple_lower(triple), triple.word[2], fp32_fraction(triple.word[1])};
    return x;
}

PORTABLE Triple fp32_words(Fp32 x) {
    Triple triple = {{dword_lower(x.lower), dword_upper(x.lower), x.top}};
    return triple;
}

PORTABLE Fp32Modulus fp32_modulus(TripleModulus m) {
    Fp32Modulus scaled = {m.reciprocal * (0x1p-23F / (1 << TRIPLE_SHIFT)),
                          (float)m.minus.word[1] * 0x1p-9F};
    return scaled;
}

// Returns the low 64 bits of (x^2 + M q) / R, and sets `*digit` to the upper word of M. The
// products in column 3 need only their lower halves, and take up the carries of column 1.
PORTABLE uint64_t fp32_lower_words(Triple x, TripleModulus m, uint32_t *digit) {
    const SquareStart start = triple_square_start(x, m);
    const uint32_t *q = m.q.word, first = start.digit;
    Column column = column_add_two(start.column, first, q[1], start.twice[0], x.word[2]);
    const uint32_t second = *digit = word_mad(dword_lower(column.sum), m.inverse, 0);
    uint64_t sum = column_carry(column_add_two(column, second, q[0], second, q[2]));
    sum = dword_mad(x.word[0], start.twice[1], dword_mad(x.word[1], x.word[1], sum));
    return dword_mad(second, q[1], dword_mad(first, q[2], sum));
}

// Returns (x^2 + M q) / R - X^2, which is below 7q, times 2^-126. In units of 2^-7 its error is
// under 11: cutting f to 24 bits loses 3, and cutting M to 23 bits loses 1; rounding
// X + f/2 costs 2, the estimate of q 0.3, and each of the two products 2.
PORTABLE float fp32_rest(Fp32 x, uint32_t digit, TripleModulus m) {
    float cross = fmaf(x.fraction, 0x1p124F, (float)x.top) * x.fraction;
    return fmaf(fp32_from_bits(digit >> 9), m.estimate, cross);
}

// Returns Barrett's digit Q times 2^-149. The true quotient is below 9 * 2^16 + 2.
//
// Q is never too great. That could matter only from a sum of q >= 1 on, where rounding a subnormal
// costs no more than u. The sum is then at most 4u too great, and here the reciprocal is at least
// 4.5u too small, as the estimate of q is within 1.5u.
//
// For q near 2^16, the sum and the estimate of q err by u each, so Q is short by 14u of itself.
// That is 0.493, and the rest's error adds 2^-18. For a smaller q the total is less. Rounding down
// loses less than 1 more, so x' < 1.5q.
PORTABLE float fp32_quotient(Triple x, float rest, Fp32Modulus scaled) {
    float sum = fmaf(fp32_from_bits(x.word[2]) * 0x1p23F, (float)x.word[2], rest);
    return fp32_product_down(sum, scaled.reciprocal);
}

// The top word of x' is X^2 - Q (Y + 1), which integers give, plus the whole number
//     rest + Q (1 - g) - f'.
// This returns an estimate of that number, times 2^-126. The number is below 2^20 + 2. In units of
// 2^-7, the rest errs by 11, 1 - g costs 2.3, and the two roundings 2 and 8. The total is under
// 0.2, so rounding the estimate gives the number itself.
PORTABLE float fp32_carried(float rest, float quotient, uint32_t middle, Fp32Modulus scaled) {
    return fmaf(quotient, scaled.fraction, fmaf(fp32_fraction(middle), -0.5F, rest));
}

// Returns x^2 / R mod q. The estimate of a carry of 0 may be negative, and its sign must go.
PORTABLE Triple fp32_square(Fp32 operand, TripleModulus m, Fp32Modulus scaled) {
    const Triple x = fp32_words(operand);
    uint32_t digit;
    uint64_t lower = fp32_lower_words(x, m, &digit);
    const float rest = fp32_rest(operand, digit, m), quotient = fp32_quotient(x, rest, scaled);
    const uint32_t whole = fp32_to_bits(quotient), *minus = m.minus.word;
    lower = dword_mad(whole, minus[0], lower);
    const uint32_t middle = word_mad(whole, minus[1], dword_upper(lower));
    float carried = fp32_carried(rest, quotient, middle, scaled);
    uint32_t top = word_mad(x.word[2], x.word[2], fp32_to_bits(fabsf(carried) * 0x1p-23F));
    Triple square = {{dword_lower(lower), middle, word_mad(whole, minus[2], top)}};
    return square;
}
