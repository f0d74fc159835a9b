// The CPU's kernels for factors of Fibonacci numbers (see fibonacci.h). They run the Lucas ladders
// in loops that the compiler vectorises.
#include "kernels/fibonacci/fibonacci.h"
#include "kernels/fibonacci/fp64_ladder.h"
#include "kernels/fibonacci/integer_ladder.h"
#include "kernels/fibonacci/narrow_ladder.h"

PORTABLE void test_fp64(const Sweep *sweep, const SurvivorBatch *batch) {
    LucasFp64 plan = lucas_fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    Fp64Base base = fp64_base(&plan.arithmetic, batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        lucas_fp64(&plan, &base, batch->index + i, batch->residues + i);
}

PORTABLE void test_narrow(const Sweep *sweep, const SurvivorBatch *batch) {
    LucasNarrow plan =
        lucas_narrow_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    NarrowBase base = narrow_base(&plan.arithmetic, batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        lucas_narrow(&plan, &base, batch->index + i, batch->residues + i);
}

PORTABLE void test_mixed(const Sweep *sweep, const SurvivorBatch *batch) {
    LucasMixed plan = lucas_mixed_plan(sweep->row, sweep_least_bits(sweep));
    MixedBase base = mixed_base(batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        lucas_mixed(&plan, &base, batch->index + i, batch->residues + i);
}

PORTABLE void test_int(const Sweep *sweep, const SurvivorBatch *batch, int limbs) {
    LucasInteger plan = lucas_integer_plan(sweep->row, sweep_least_bits(sweep));
    MontBase base = mont_base(batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        lucas_integer(&plan, &base, batch->index + i, batch->residues + i, limbs);
}

#define FLOATING_KERNELS(EACH, ...)                                                                \
    EACH("fp64", lucas_fp64_max_bits, test_fp64, __VA_ARGS__)                                      \
    EACH("fp64", narrow_max_bits, test_narrow, __VA_ARGS__)                                        \
    EACH("mixed", lucas_mixed_max_bits, test_mixed, __VA_ARGS__)
#include "kernels/progression/cpu_kernels.h"

Sweeper *fibonacci_open_cpu(const Device *device, Error *error) {
    return open_best_kernels(device, error);
}
