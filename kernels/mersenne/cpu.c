// The Mersenne kernels for the CPU: the GPU's arithmetic, in loops that the compiler vectorises.
#include "kernels/arith/fp64.h"
#include "kernels/arith/montgomery.h"
#include "kernels/mersenne/kernels.h"

// The FP64 kernel needs a fused multiply-add. On x86-64 it alone is compiled for AVX2 and FMA, and
// is offered only if the processor has them.
#ifdef __x86_64__
#define NEEDS_FMA __attribute__((target("avx2,fma")))
#define HAS_FMA() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define NEEDS_FMA
#define HAS_FMA() true
#endif

// 2^p mod q is never 0, so this cannot wrap.
PORTABLE void subtract_one(uint64_t *residues, size_t count) {
    for (size_t i = 0; i < count; i++) residues[i]--;
}

NEEDS_FMA static void test_fp64(const Sweep *sweep, u128 first, u128 stride, const uint32_t *index,
                                size_t count, uint64_t *residues) {
    Fp64Plan plan = fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
    Fp64Base base = fp64_base(&plan, first, stride);
    for (size_t i = 0; i < count; i += POWER_LANES)
        fp64_powers(&plan, &base, index + i, residues + i);
    subtract_one(residues, count);
}

#define INTEGER_KERNEL(limbs)                                                                      \
    static void test_int_##limbs(const Sweep *sweep, u128 first, u128 stride,                      \
                                 const uint32_t *index, size_t count, uint64_t *residues) {        \
        MontPlan plan = mont_plan(sweep->row, sweep_least_bits(sweep), limbs);                     \
        MontBase base = mont_base(first, stride);                                                  \
        for (size_t i = 0; i < count; i += POWER_LANES)                                            \
            mont_powers(&plan, &base, index + i, residues + i, limbs);                             \
        subtract_one(residues, count);                                                             \
    }                                                                                              \
    static unsigned reach_int_##limbs(unsigned least_bits) {                                       \
        (void)least_bits;                                                                          \
        return mont_reach(limbs);                                                                  \
    }

INTEGER_KERNEL(2)
INTEGER_KERNEL(3)
INTEGER_KERNEL(4)
INTEGER_KERNEL(5)

static const SweepKernel KERNELS[] = {
    {"int", reach_int_2, test_int_2, NULL}, {"int", reach_int_3, test_int_3, NULL},
    {"int", reach_int_4, test_int_4, NULL}, {"int", reach_int_5, test_int_5, NULL},
    {"fp64", fp64_reach, test_fp64, NULL}, // last, so that it can be left out
};

Sweeper *mersenne_open_cpu(const Device *device, Error *error) {
    return sweeper_open_cpu(device, KERNELS, COUNT_OF(KERNELS) - !HAS_FMA(), error);
}
