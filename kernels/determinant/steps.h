// The steps of a determinant other than Dodgson's condensation: reducing the entries modulo the
// prime, mixing them so that no minor is zero, pivotal condensation for a task that still stalls,
// and reading off the residue. The CPU and the GPU both run this source.
#pragma once

#include "kernels/determinant/lanes.h"

// Reduces entries by Horner's rule on their words. The lanes can subtract but not add, so the rule
// builds each entry's negative.
PORTABLE void step_load(const Warp *warp, const Step *step, uint32_t row, uint32_t first,
                        const uint32_t *words) {
    const uint32_t width = warp->task->width;
    const uint32_t *entries[WORD_LANES];
    Residues x, word, base;
    lanes_set(warp, &base, 1 << 16);
    lanes_multiply(warp, &base, &base);
    FOR_LANES (l) {
        size_t index = row * step->order + LESSER(first + warp->lane + l, step->order - 1);
        entries[l] = words + warp->task->entries + index * width;
        residues_set(warp->fp64, &warp->prime, &x, l, entries[l][width - 1] >> 31);
    }
    for (uint32_t w = width; w--;) {
        FOR_LANES (l) residues_set(warp->fp64, &warp->prime, &word, l, entries[l][w]);
        lanes_multiply(warp, &x, &base);
        lanes_subtract(warp, &x, &word);
    }
    lanes_negate(warp, &x);
    lanes_reduce(warp, &x);
    lanes_store(warp, warp_layer(warp, step, step->page ^ 1, 0) + (size_t)row * step->order, first,
                step->order, &x);
    if (row || first || warp->lane) return;
    lane_store(warp, &warp->task->pivots, &warp->one, 0);
    lane_store(warp, &warp->task->divisor, &warp->one, 0);
}

// Returns the multiple that a row or a column uses in a step. It is odd, and as good as random.
PORTABLE uint32_t mixing_multiple(const Step *step, uint32_t line) {
    uint64_t z =
        (uint64_t)(uint32_t)step->down << 40 ^ (uint64_t)(uint16_t)step->right << 20 ^ line;
    for (unsigned round = 0; round < 3; round++) z = (z ^ z >> 31) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(z >> 32) | 1;
}

PORTABLE void step_mix(const Warp *warp, const Step *step, uint32_t row, uint32_t first) {
    const uint32_t n = step->order, other_row = row + (uint32_t)step->down;
    const Cell *from = warp_layer(warp, step, step->page, 0);
    Residues x, other, multiple;
    lanes_set(warp, &other, 0);
    FOR_LANES (l) {
        uint32_t column = first + warp->lane + l, other_column = column + (uint32_t)step->right;
        if (other_row < n && other_column < n)
            lane_load(warp, &other, l, from + (size_t)other_row * n + other_column);
        residues_set(warp->fp64, &warp->prime, &multiple, l,
                     mixing_multiple(step, step->down ? row : column));
    }
    lanes_load(warp, &x, from + (size_t)row * n, first, n);
    lanes_multiply(warp, &other, &multiple);
    lanes_subtract(warp, &x, &other);
    lanes_reduce(warp, &x);
    lanes_store(warp, warp_layer(warp, step, step->page ^ 1, 0) + (size_t)row * n, first, n, &x);
}

// Picks the next pivot. By Chio's rule, the matrix of the 2 x 2 minors that hold the pivot has the
// layer's determinant, times the pivot to the power of the layer's side less 2. So each pivot must
// be divided out once for every later step.
PORTABLE void step_pick(const Warp *warp, const Step *step) {
    const Cell *from = warp_layer(warp, step, step->page, 0);
    ResidueTask *task = warp->task;
    Residues pivot, pivots, divisor;
    uint32_t row = 0;
    do lanes_spread(warp, &pivot, from + (size_t)row * step->order);
    while (lane_is_zero(warp, &pivot, 0) && ++row < step->size);
    if (row == step->size) task->residue = 0, task->state = TASK_DONE;
    lanes_spread(warp, &pivots, &task->pivots);
    lanes_spread(warp, &divisor, &task->divisor);
    if (row) lanes_negate(warp, &divisor); // The pivot's row changes places with the first.
    lanes_multiply(warp, &divisor, &pivots);
    lanes_multiply(warp, &pivots, &pivot);
    lane_store(warp, &task->pivots, &pivots, 0);
    lane_store(warp, &task->divisor, &divisor, 0);
    task->pivot_row = row;
}

PORTABLE void step_pivot(const Warp *warp, const Step *step, uint32_t row, uint32_t first) {
    const Cell *from = warp_layer(warp, step, step->page, 0);
    const size_t n = step->order, pivot_row = warp->task->pivot_row;
    const Cell *top = from + pivot_row * n, *own = from + (row + 1 == pivot_row ? 0 : row + 1) * n;
    Residues x, above, first_entry;
    lanes_load(warp, &x, own, first + 1, step->size);
    lanes_spread(warp, &first_entry, top);
    lanes_multiply(warp, &x, &first_entry);
    lanes_load(warp, &above, top, first + 1, step->size);
    lanes_spread(warp, &first_entry, own);
    lanes_multiply(warp, &above, &first_entry);
    lanes_subtract(warp, &x, &above);
    lanes_reduce(warp, &x);
    lanes_store(warp, warp_layer(warp, step, step->page ^ 1, 0) + row * n, first, step->size - 1,
                &x);
}

PORTABLE void step_finish(const Warp *warp, const Step *step) {
    Residues x, divisor;
    lanes_spread(warp, &x, warp_layer(warp, step, step->page, 0));
    lanes_spread(warp, &divisor, &warp->task->divisor);
    lanes_invert(warp, &divisor);
    lanes_multiply(warp, &x, &divisor);
    warp->task->residue = residues_get(warp->fp64, &warp->prime, &x, 0);
    warp->task->state = TASK_DONE;
}

// Does one item of any step but STEP_CONDENSE.
PORTABLE void step_other(const Warp *warp, const Step *step, uint32_t item, const uint32_t *words) {
    uint32_t row = item / step->items_across, first = item % step->items_across * WARP;
    if (step->kind == STEP_LOAD) step_load(warp, step, row, first, words);
    if (step->kind == STEP_MIX) step_mix(warp, step, row, first);
    if (step->kind == STEP_PIVOT) step_pivot(warp, step, row, first);
    if (step->kind == STEP_PICK && !warp->lane) step_pick(warp, step);
    if (step->kind == STEP_FINISH && !warp->lane) step_finish(warp, step);
}
