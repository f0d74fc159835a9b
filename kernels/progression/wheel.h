// The constants and types of a sweep (see sweep.h) that the code on a device needs too. This header
// compiles as C, as CUDA and as OpenCL.
#pragma once

#include "common/base/types.h"

enum {
    WHEEL = 4 * 3 * 5 * 7 * 11,
    FIRST_SIEVING_PRIME = 13,
    MAX_OPEN_CLASSES = 1440, // There are 960, unless one of the wheel's primes divides the step.
};

// The number 2^bits - less.
typedef struct {
    uint32_t bits, less;
} Multiplier;

// A candidate whose residue matches a tag is given by its sweep's place in the list, and its
// offset.
typedef struct {
    uint64_t sweep, offset, residue;
} SweepMatch;

// Returns how many candidates a class has, in a sweep of `count`.
PORTABLE uint32_t sweep_class_length(uint64_t count, uint32_t open_class) {
    return (uint32_t)((count + (WHEEL - 1) - open_class) / WHEEL);
}

// Returns the multiplier modulo a number from 3 to 2^31.
PORTABLE uint64_t multiplier_reduce(Multiplier multiplier, uint32_t modulus) {
    uint64_t power = (1U << multiplier.bits % 32) % modulus;
    for (uint32_t words = multiplier.bits / 32; words; words--) power = (power << 32) % modulus;
    return (power + modulus - multiplier.less) % modulus;
}
