// Rounding doubles, and moving between integers and doubles, by adding a large constant. These
// steps need no conversion instruction. AVX2 has none for 64-bit integers, and a GPU's are no
// faster than this.
#pragma once

#include <math.h>
#include <string.h>

#include "common/base/types.h"

// Adding this to |y| < 2^51 rounds y to an integer, which then sits in the low bits of the sum.
#define FP64_ROUND 0x1.8p52

PORTABLE uint64_t fp64_to_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE double fp64_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Returns a power of two, plus `word` units in its last place.
PORTABLE double fp64_with_word(double power, uint32_t word) {
    return fp64_from_bits(fp64_to_bits(power) | word);
}

// Converts a signed count below 2^51 exactly, by adding that many units to the last place of
// `rounder`, and then taking `rounder` away.
PORTABLE double fp64_from_count(uint64_t count, double rounder) {
    return fp64_from_bits(fp64_to_bits(rounder) + count) - rounder;
}

// Returns FP64_ROUND plus the least integer that is not below a b. A GPU can round that way by
// itself.
PORTABLE double fp64_ceiling(double a, double b) {
#ifdef __CUDA_ARCH__
    return __fma_ru(a, b, FP64_ROUND);
#else
    double nearest = fma(a, b, FP64_ROUND);
    return fp64_from_bits(fp64_to_bits(nearest) + (fma(a, b, FP64_ROUND - nearest) > 0));
#endif
}

// Returns 1/x, within a relative 1.1 * 2^-53. A GPU's own division also provides for subnormal
// numbers and the last bit, at three times the cost. The GPU's first guess errs by e < 2^-19, and
// one step leaves an error of e^3.
PORTABLE double fp64_reciprocal(double x) {
#ifdef __CUDA_ARCH__
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    double e = fma(-x, guess, 1.0);
    return fma(fma(e, e, e), guess, guess);
#else
    return 1 / x;
#endif
}
