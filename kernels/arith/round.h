// Rounding, and moving between integers and doubles, by adding a large constant. These steps need
// no conversion instruction, which is slow on a GPU and absent from AVX2.
#pragma once

#include <string.h>

#include "common/base.h"

// Adding this to |y| < 2^51 rounds y to an integer, which then sits in the low bits of the sum.
#define FP64_ROUND 0x1.8p52

PORTABLE uint64_t fp64_to_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// `rounder` plus `count` units in its last place, less `rounder`: an exact conversion of a signed
// count below 2^51.
PORTABLE double fp64_from_count(uint64_t count, double rounder) {
    uint64_t bits = fp64_to_bits(rounder) + count;
    double sum;
    memcpy(&sum, &bits, sizeof sum);
    return sum - rounder;
}
