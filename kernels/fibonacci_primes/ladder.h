// Tests whether trial divisors divide F(n), by a Lucas ladder modulo each divisor. The CPU and the
// GPU both run this source.
#pragma once

#include "kernels/arith/word.h"
#include "kernels/fibonacci_primes/trial.h"

// V(m) = L(2m) has V(2m) = V(m)^2 - 2 and V(2m + 1) = V(m) V(m + 1) - 3, and for n = 2m + 1,
// 5 F(n) = V(m) + V(m + 1). That sum is left in `low`. Divisors lie between 5 and 2^49, so in FP64
// a difference may be multiplied again as it is.
PORTABLE void ladder_climb(bool fp64, const Moduli *divisors, uint32_t n, Residues *low) {
    Residues zero, one, two, three, high, middle;
    FOR_LANES (l) {
        residues_set(fp64, divisors, &zero, l, 0);
        residues_set(fp64, divisors, &one, l, 1);
        residues_set(fp64, divisors, &two, l, 2);
        residues_set(fp64, divisors, &three, l, 3);
        residues_copy(fp64, low, &two, l);
        residues_copy(fp64, &high, &three, l);
    }
    for (unsigned bit = 63 - word_leading_zeros(n); bit; bit--) {
        FOR_LANES (l) residues_copy(fp64, &middle, low, l);
        residues_multiply(fp64, divisors, &middle, &high);
        if (n >> bit & 1) {
            residues_multiply(fp64, divisors, &high, &high);
            residues_subtract(fp64, divisors, &high, &high, &two);
            residues_subtract(fp64, divisors, low, &middle, &three);
        } else {
            residues_multiply(fp64, divisors, low, low);
            residues_subtract(fp64, divisors, low, low, &two);
            residues_subtract(fp64, divisors, &high, &middle, &three);
        }
    }
    residues_subtract(fp64, divisors, &high, &zero, &high);
    residues_subtract(fp64, divisors, low, low, &high);
    residues_multiply(fp64, divisors, low, &one);
}

typedef struct {
    uint32_t least, tested;
} SliceResult;

// Tries one slice of an index's divisors. The divisors are dealt out to `slices` warps, a warp's
// worth at a time. A GPU thread is one lane of a warp, and a CPU thread is all of its lanes.
PORTABLE SliceResult ladder_slice(bool fp64, const IndexTrial *trial, uint32_t slice,
                                  uint32_t slices, unsigned lane) {
    SliceResult result = {UINT32_MAX, 0};
    const uint32_t spokes = trial->spoke_count, end = (trial->depth + WHEEL - 1) / WHEEL * spokes;
    for (uint32_t first = slice * WARP + lane; first < end; first += slices * WARP) {
        uint32_t ks[WORD_LANES], turn = first / spokes * WHEEL, spoke = first % spokes;
        FOR_LANES (l) {
            ks[l] = turn + trial->spokes[spoke];
            if (++spoke == spokes) spoke = 0, turn += WHEEL;
        }
        Moduli divisors;
        Residues sum;
        FOR_LANES (l) moduli_set(fp64, &divisors, l, trial_divisor(trial->index, ks[l]));
        ladder_climb(fp64, &divisors, trial->index, &sum);
        FOR_LANES (l) {
            bool counts = ks[l] <= trial->depth, divides = !residues_get(fp64, &divisors, &sum, l);
            result.tested += counts;
            result.least = LESSER(result.least, counts && divides ? ks[l] : UINT32_MAX);
        }
    }
    return result;
}
