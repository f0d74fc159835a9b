// A warp's view of one determinant task, and its arithmetic modulo the task's prime. A GPU thread
// is one lane of the warp, and a CPU thread is all of its lanes. The primes are below 2^50, so in
// FP64 a difference of two products may be multiplied again without being reduced.
#pragma once

#include "kernels/arith/word.h"
#include "kernels/determinant/batch.h"

typedef struct {
    bool fp64; // This is a constant once everything is inlined.
    Moduli prime;
    Residues one;
    ResidueTask *task;
    Cell *cells;
    unsigned lane; // The first lane that this thread has.
} Warp;

PORTABLE void warp_begin(Warp *warp, bool fp64, ResidueTask *task, Cell *cells, unsigned lane) {
    warp->fp64 = fp64, warp->task = task, warp->cells = cells, warp->lane = lane;
    FOR_LANES (l) {
        moduli_set(fp64, &warp->prime, l, task->prime);
        residues_set(fp64, &warp->prime, &warp->one, l, 1);
    }
}

// Returns a layer of page 0 or 1. Layer 0 holds the minors, and layer 1 holds the interior of the
// minors from a step before.
PORTABLE Cell *warp_layer(const Warp *warp, const Step *step, uint32_t page, uint32_t layer) {
    return warp->cells + (size_t)(2 * page + layer) * step->order * step->order;
}

PORTABLE void lane_load(const Warp *warp, Residues *x, unsigned l, const Cell *cell) {
    if (warp->fp64)
        x->real[l] = cell->real;
    else
        x->whole[l] = cell->whole;
}

PORTABLE void lane_store(const Warp *warp, Cell *cell, const Residues *x, unsigned l) {
    if (warp->fp64)
        cell->real = x->real[l];
    else
        cell->whole = x->whole[l];
}

// x must be the result of a product.
PORTABLE bool lane_is_zero(const Warp *warp, const Residues *x, unsigned l) {
    return warp->fp64 ? x->real[l] == 0 : x->whole[l] == 0;
}

PORTABLE void lanes_copy(const Warp *warp, Residues *to, const Residues *from) {
    FOR_LANES (l) residues_copy(warp->fp64, to, from, l);
}

PORTABLE void lanes_set(const Warp *warp, Residues *x, uint32_t n) {
    FOR_LANES (l) residues_set(warp->fp64, &warp->prime, x, l, n);
}

PORTABLE void lanes_multiply(const Warp *warp, Residues *x, const Residues *by) {
    residues_multiply(warp->fp64, &warp->prime, x, by);
}

PORTABLE void lanes_subtract(const Warp *warp, Residues *x, const Residues *less) {
    residues_subtract(warp->fp64, &warp->prime, x, x, less);
}

PORTABLE void lanes_reduce(const Warp *warp, Residues *x) {
    if (warp->fp64) lanes_multiply(warp, x, &warp->one);
}

PORTABLE void lanes_negate(const Warp *warp, Residues *x) {
    Residues zero;
    lanes_set(warp, &zero, 0);
    residues_subtract(warp->fp64, &warp->prime, x, &zero, x);
}

// Loads the same cell into every lane.
PORTABLE void lanes_spread(const Warp *warp, Residues *x, const Cell *cell) {
    FOR_LANES (l) lane_load(warp, x, l, cell);
}

// Loads consecutive cells from `row[first]` on. A lane at `row[end]` or beyond gets 1.
PORTABLE void lanes_load(const Warp *warp, Residues *x, const Cell *row, uint32_t first,
                         uint32_t end) {
    lanes_copy(warp, x, &warp->one);
    size_t at = first + warp->lane;
    FOR_LANES (l)
        if (at + l < end) lane_load(warp, x, l, row + at + l);
}

PORTABLE void lanes_store(const Warp *warp, Cell *row, uint32_t first, uint32_t end,
                          const Residues *x) {
    size_t at = first + warp->lane;
    FOR_LANES (l)
        if (at + l < end) lane_store(warp, row + at + l, x, l);
}

// Gives each lane the value of the next lane. The last lane keeps its own.
PORTABLE void lanes_from_right(const Warp *warp, Residues *to, const Residues *from) {
#ifdef __CUDA_ARCH__
    if (warp->fp64)
        to->real[0] = __shfl_down_sync(~0U, from->real[0], 1);
    else
        to->whole[0] = __shfl_down_sync(~0U, from->whole[0], 1);
#else
    residues_copy(warp->fp64, to, from, WORD_LANES - 1);
    if (warp->fp64)
        memcpy(to->real, from->real + 1, sizeof to->real - sizeof *to->real);
    else
        memcpy(to->whole, from->whole + 1, sizeof to->whole - sizeof *to->whole);
#endif
}

// Inverts x, which must be the result of a product, by Euclid's algorithm on x and the prime. a = s
// x and b = t x hold throughout, whatever whole quotient is used, so a rough quotient only costs
// another step. Zero stays zero.
//
// Both kernels take inverses in FP64. The integer kernel finds the prime's FP64 form only here,
// because a GPU has no registers to keep it in while a tile is condensed.
PORTABLE void lanes_invert(const Warp *warp, Residues *x) {
    const Moduli *prime = &warp->prime;
    Moduli real;
    double a[WORD_LANES], b[WORD_LANES], s[WORD_LANES], t[WORD_LANES];
    FOR_LANES (l) {
        if (warp->fp64)
            real.value[l] = prime->value[l], real.inverse[l] = prime->inverse[l];
        else
            moduli_set(true, &real, l, prime->divisor[l] >> prime->shift[l]);
        a[l] = real.value[l], s[l] = 0, t[l] = 1;
        b[l] = fp64_from_count(residues_get(warp->fp64, prime, x, l), FP64_ROUND);
    }
    for (uint64_t any = 1; any;) {
        any = 0;
        // A lane that has finished divides its gcd by itself.
        FOR_LANES (l) {
            double by = b[l] != 0 ? b[l] : a[l], of_by = b[l] != 0 ? t[l] : s[l];
            double quotient = fma(a[l], real_rough_inverse(by), FP64_ROUND) - FP64_ROUND;
            b[l] = fma(-quotient, by, a[l]), a[l] = by;
            t[l] = fma(-quotient, of_by, s[l]), s[l] = of_by;
            any |= fp64_to_bits(b[l]);
        }
    }
    FOR_LANES (l) {
        x->real[l] = real_product(&real, l, s[l], a[l]); // By now a is 1 or -1.
        if (!warp->fp64) x->whole[l] = residues_get(true, &real, x, l) << prime->shift[l];
    }
}
