// The Mersenne kernels for the CPU: the GPU's arithmetic, in loops that the compiler vectorises.
#include "kernels/cpu.h"
#include "kernels/arith/fp64.h"
#include "kernels/arith/montgomery.h"
#include "kernels/mersenne/kernels.h"

// 2^p mod q is never 0, so this cannot wrap.
PORTABLE void subtract_one(uint64_t *residues, size_t count) {
    for (size_t i = 0; i < count; i++) residues[i]--;
}

VECTOR static void test_fp64(const Sweep *sweep, const Batch *batch) {
    Fp64Plan plan = fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    Fp64Base base = fp64_base(&plan, batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        fp64_powers(&plan, &base, batch->index + i, batch->residues + i);
    subtract_one(batch->residues, batch->count);
}

PORTABLE void test_int(const Sweep *sweep, const Batch *batch, int limbs) {
    MontPlan plan = mont_plan(sweep->row, sweep_least_bits(sweep), limbs);
    MontBase base = mont_base(batch->first, batch->stride);
    for (size_t i = 0; i < batch->count; i += POWER_LANES)
        mont_powers(&plan, &base, batch->index + i, batch->residues + i, limbs);
    subtract_one(batch->residues, batch->count);
}

#define INTEGER_KERNELS(limbs)                                                                     \
    static void plain_##limbs(const Sweep *sweep, const Batch *batch) {                            \
        test_int(sweep, batch, limbs);                                                             \
    }                                                                                              \
    VECTOR static void vector_##limbs(const Sweep *sweep, const Batch *batch) {                    \
        test_int(sweep, batch, limbs);                                                             \
    }                                                                                              \
    static unsigned reach_##limbs(unsigned least_bits) {                                           \
        (void)least_bits;                                                                          \
        return mont_reach(limbs);                                                                  \
    }

INTEGER_KERNELS(2)
INTEGER_KERNELS(3)
INTEGER_KERNELS(4)
INTEGER_KERNELS(5)

static const SweepKernel PLAIN_KERNELS[] = {
    {"int", reach_2, plain_2, NULL},
    {"int", reach_3, plain_3, NULL},
    {"int", reach_4, plain_4, NULL},
    {"int", reach_5, plain_5, NULL},
};

static const SweepKernel VECTOR_KERNELS[] = {
    {"int", reach_2, vector_2, NULL},      {"int", reach_3, vector_3, NULL},
    {"int", reach_4, vector_4, NULL},      {"int", reach_5, vector_5, NULL},
    {"fp64", fp64_reach, test_fp64, NULL},
};

Sweeper *mersenne_open_cpu(const Device *device, Error *error) {
    return HAS_VECTORS() ? sweeper_open_cpu(device, VECTOR_KERNELS, COUNT_OF(VECTOR_KERNELS), error)
                         : sweeper_open_cpu(device, PLAIN_KERNELS, COUNT_OF(PLAIN_KERNELS), error);
}
