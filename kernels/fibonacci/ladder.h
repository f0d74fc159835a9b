// Computes 5 F(n) mod q for odd n from the Lucas numbers, with two squarings for each bit of n. The
// CPU and the GPU both run this source.
//
//     L(2k) = L(k)^2 - 2 (-1)^k          L(2k + 1) = L(2k + 2) - L(2k)
//     L(2k + 2) = L(k + 1)^2 + 2 (-1)^k  5 F(2k + 1) = L(k)^2 + L(k + 1)^2
//
// Each kind of arithmetic has a plan, a step from (L(k), L(k + 1)) to the pair at 2k or 2k + 1, and
// the low 64 bits of the result. See kernels/arith/ for the bounds that are named here.
//
// A pair is kept by parity: first the number of even index, whose square loses 2, and then the one
// of odd index, whose square gains 2. The next pair is one of those two results, and then their
// difference. A number is only ever squared, so its sign does not matter.
#pragma once

#include "common/base/types.h"

// The ladder works up to the pair at k = (n - 1) / 2, starting from the pair at the top bits of
// that goal. The pair is not kept here: for cards before Volta, nvcc 12.0 and 12.1 crash on an
// array of u128 in a kernel's parameter.
typedef struct {
    // A step keeps the second result if k is odd and goes to 2k, or is even and goes to 2k + 1. Bit
    // i says so for the step that has i more after it.
    uint64_t keeps_second;
    int steps, start_k;
} Ladder;

#ifndef __OPENCL_C_VERSION__
// Starts at the highest k whose pair is below 2^bits, for bits from 2 to 127.
static inline Ladder ladder_plan(uint64_t n, unsigned bits) {
    Ladder ladder = {n / 2 ^ n / 4, 0, 0};
    uint64_t highest = 0;
    for (u128 a = 2, b = 1; a + b <= u128_ones(bits); highest++) b += a, a = b - a;
    while (n / 2 >> ladder.steps > highest) ladder.steps++;
    ladder.start_k = (int)(n / 2 >> ladder.steps);
    return ladder;
}

// Returns the first or the second number of the starting pair. L(k + 2) takes the place of L(k).
static inline u128 ladder_start(Ladder ladder, int which) {
    u128 pair[2] = {2, 1};
    for (int k = 0; k < ladder.start_k; k++) pair[k % 2] += pair[1 - k % 2];
    return pair[which];
}
#endif
