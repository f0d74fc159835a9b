// The GPU's kernels for factors of Fibonacci numbers (see fibonacci.h). Each is the shared sieve,
// with the Lucas ladder in one kind of arithmetic as its test.

// A step has two squarings that do not depend on each other, so one lane hides the latency. Two
// would not fit the registers.
#define POWER_LANES 1

#include "kernels/progression/gpu_kernel.cuh"

extern "C" {
#include "kernels/fibonacci/fibonacci.h"
#include "kernels/fibonacci/fp64_ladder.h"
#include "kernels/fibonacci/integer_ladder.h"
#include "kernels/fibonacci/triple_ladder.h"
}

namespace {

SWEEP_TEST(Fp64Test, LucasFp64,
           lucas_fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep)), Fp64Base,
           fp64_base(&plan.arithmetic, first, stride), lucas_fp64(&plan, &base, index, residues));

SWEEP_TEST(MixedTest, LucasMixed, lucas_mixed_plan(sweep->row, sweep_least_bits(sweep)), MixedBase,
           mixed_base(first, stride), lucas_mixed(&plan, &base, index, residues));

template <int LimbCount>
SWEEP_TEST(IntegerTest, LucasInteger, lucas_integer_plan(sweep->row, sweep_least_bits(sweep)),
           MontBase, mont_base(first, stride),
           lucas_integer(&plan, &base, index, residues, LimbCount));

template <bool Fp32>
SWEEP_TEST(TripleTest, LucasTriple, lucas_triple_plan(sweep->row, sweep_least_bits(sweep), Fp32),
           TripleBase, triple_base(first, stride),
           lucas_triple(&plan, &base, index, residues, Fp32));

const SweepKernel KERNELS[] = {
    {"int", mont_max_bits_5, nullptr, launch_test<IntegerTest<5>>, nullptr},
    {"int", mont_max_bits_4, nullptr, launch_test<IntegerTest<4>>, nullptr},
    {"int", triple_max_bits, nullptr, launch_test<TripleTest<false>>, nullptr},
    {"int", mont_max_bits_2, nullptr, launch_test<IntegerTest<2>>, nullptr},
    {"fp32", fp32_max_bits, nullptr, launch_test<TripleTest<true>>, nullptr},
    {"fp64", lucas_fp64_max_bits, nullptr, launch_test<Fp64Test>, nullptr},
    {"mixed", lucas_mixed_max_bits, nullptr, launch_test<MixedTest>, nullptr},
};

} // namespace

Sweeper *fibonacci_open_cuda(const Device *device, Error *error) {
    return sweeper_open_cuda(device, KERNELS, COUNT_OF(KERNELS), error);
}
