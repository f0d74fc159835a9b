// The CPU's test of wide candidates (see wide.h), which is compiled once for each instruction set.
// Before including this file, define WIDE_TEST as the name to give it.
#pragma once

#include <string.h>

#include "kernels/arith/power.h"
#include "kernels/arith/wide_power.h"
#include "kernels/wide/wide.h"

// The chains take each squaring in turn, so that the processor can overlap them.
enum { CHAINS = POWER_LANES * sizeof(uint64_t) / sizeof(Word) };

WIDE_STEP void find_residues(const WidePlan *plan, const Word *k, Word *residues, WideShape shape) {
    const LimbSize size = plan->size;
    WideChain chains[CHAINS];
#pragma GCC unroll 1
    for (size_t i = 0; i < CHAINS; i++) wide_begin(&chains[i], plan, k[i], shape);
    for (int left = plan->squarings; left; left--) {
#pragma GCC unroll 1
        for (size_t i = 0; i < CHAINS; i++) wide_square(&chains[i], size, shape);
    }
#pragma GCC unroll 1
    for (size_t i = 0; i < CHAINS; i++) residues[i] = wide_end(&chains[i], plan, k[i], shape);
}

#define SHAPE_FUNCTION(limbs, multiplied)                                                          \
    WIDE_TARGET __attribute__((noinline)) static void find_##limbs##_##multiplied(                 \
        const WidePlan *plan, const Word *k, Word *residues) {                                     \
        find_residues(plan, k, residues, (WideShape){limbs, multiplied});                          \
    }
WIDE_SHAPES(SHAPE_FUNCTION)

#define SHAPE_CASE(limbs, multiplied)                                                              \
    case WIDE_SHAPE_KEY(limbs, multiplied):                                                        \
        find_##limbs##_##multiplied(&plan, k.words, residues);                                     \
        break;

WIDE_TARGET void WIDE_TEST(const Sweep *sweep, const SurvivorBatch *batch) {
    const WidePlan plan = wide_plan(sweep);
    for (size_t from = 0; from < batch->count; from += POWER_LANES) {
        union {
            uint64_t lanes[POWER_LANES];
            Word words[CHAINS];
        } k;
        Word residues[CHAINS];
        for (size_t i = 0; i < POWER_LANES; i++)
            k.lanes[i] = (uint64_t)batch->first + batch->index[from + i] * (uint64_t)batch->stride;
        switch (WIDE_SHAPE_KEY(plan.shape.limbs, plan.shape.multiplied)) { WIDE_SHAPES(SHAPE_CASE) }
        memcpy(batch->residues + from, residues, sizeof residues);
    }
}
