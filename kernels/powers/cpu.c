// The CPU's kernels for 2^p - 1 and 2^p + 1 (see powers.h). They run the arithmetic of
// kernels/arith/ in loops that the compiler vectorises.
#include "kernels/arith/fp64.h"
#include "kernels/arith/mixed_power.h"
#include "kernels/arith/montgomery.h"
#include "kernels/arith/narrow.h"
#include "kernels/powers/powers.h"

// Turns each 2^p mod q into the residue that powers.h describes.
PORTABLE void powers_to_residues(const Sweep *sweep, const SurvivorBatch *batch) {
    uint64_t first = (uint64_t)batch->first, stride = (uint64_t)batch->stride;
    uint64_t *residues = batch->residues;
    size_t count = batch->count;
    if (sweep->addend > 0)
        for (size_t i = 0; i < count; i++)
            residues[i] = first + batch->index[i] * stride - residues[i];
    for (size_t i = 0; i < count; i++) residues[i]--;
}

PORTABLE void test_fp64(const Sweep *sweep, const SurvivorBatch *batch) {
    Fp64Plan plan = fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    Fp64Base base = fp64_base(&plan, batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        fp64_powers(&plan, &base, batch->index + i, batch->residues + i);
    powers_to_residues(sweep, batch);
}

PORTABLE void test_narrow(const Sweep *sweep, const SurvivorBatch *batch) {
    NarrowPlan plan = narrow_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    NarrowBase base = narrow_base(&plan, batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        narrow_powers(&plan, &base, batch->index + i, batch->residues + i);
    powers_to_residues(sweep, batch);
}

PORTABLE void test_mixed(const Sweep *sweep, const SurvivorBatch *batch) {
    MixedPlan plan = mixed_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    MixedBase base = mixed_base(batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        mixed_powers(&plan, &base, batch->index + i, batch->residues + i);
    powers_to_residues(sweep, batch);
}

PORTABLE void test_int(const Sweep *sweep, const SurvivorBatch *batch, int limbs) {
    MontPlan plan = mont_plan(sweep->row, sweep_least_bits(sweep), limbs);
    MontBase base = mont_base(batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        mont_powers(&plan, &base, batch->index + i, batch->residues + i, limbs);
    powers_to_residues(sweep, batch);
}

#define FLOATING_KERNELS(EACH, ...)                                                                \
    EACH("fp64", fp64_max_bits, test_fp64, __VA_ARGS__)                                            \
    EACH("fp64", narrow_max_bits, test_narrow, __VA_ARGS__)                                        \
    EACH("mixed", mixed_max_bits, test_mixed, __VA_ARGS__)
#include "kernels/progression/cpu_kernels.h"

Sweeper *powers_open_cpu(const Device *device, Error *error) {
    return open_best_kernels(device, error);
}
