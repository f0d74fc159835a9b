// The GPU's kernels for 2^p - 1 and 2^p + 1 (see powers.h). Each is the shared sieve, with one kind
// of arithmetic from kernels/arith/ as its test.
#include "kernels/progression/gpu_kernel.cuh"

extern "C" {
#include "kernels/arith/fp64.h"
#include "kernels/arith/mixed_power.h"
#include "kernels/arith/montgomery.h"
#include "kernels/arith/triple_power.h"
#include "kernels/powers/powers.h"
}

namespace {

SWEEP_TEST(Fp64Powers, Fp64Plan,
           fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep)), Fp64Base,
           fp64_base(&plan, first, stride), fp64_powers(&plan, &base, index, residues));

SWEEP_TEST(MixedPowers, MixedPlan,
           mixed_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep)), MixedBase,
           mixed_base(first, stride), mixed_powers(&plan, &base, index, residues));

template <int LimbCount>
SWEEP_TEST(IntegerPowers, MontPlan, mont_plan(sweep->row, sweep_least_bits(sweep), LimbCount),
           MontBase, mont_base(first, stride),
           mont_powers(&plan, &base, index, residues, LimbCount));

template <bool Fp32>
SWEEP_TEST(TriplePowers, TriplePlan, triple_plan(sweep->row, sweep_least_bits(sweep), Fp32),
           TripleBase, triple_base(first, stride),
           triple_powers(&plan, &base, index, residues, Fp32));

// The tests above give 2^p mod q. This test turns that into the residue that powers.h describes.
template <class Powers> struct PowerTest {
    struct Base {
        typename Powers::Base inner;
        uint64_t first, stride;
    };
    Powers arithmetic;
    bool plus_one;

    explicit PowerTest(const Sweep *sweep) : arithmetic(sweep), plus_one(sweep->addend > 0) {}
    __device__ Base base(u128 first, u128 stride) const {
        return {arithmetic.base(first, stride), (uint64_t)first, (uint64_t)stride};
    }
    __device__ void residues(const Base &base, Batch batch, uint64_t *residues) const {
        arithmetic.residues(base.inner, batch, residues);
        if (plus_one) {
#pragma unroll
            for (uint32_t i = 0; i < POWER_LANES; i++)
                residues[i] = base.first + batch.index(i) * base.stride - residues[i];
        }
#pragma unroll
        for (int i = 0; i < POWER_LANES; i++) residues[i]--;
    }
};

const SweepKernel KERNELS[] = {
    {"int", mont_max_bits_5, nullptr, launch_test<PowerTest<IntegerPowers<5>>>, nullptr},
    {"int", mont_max_bits_4, nullptr, launch_test<PowerTest<IntegerPowers<4>>>, nullptr},
    {"int", triple_max_bits, nullptr, launch_test<PowerTest<TriplePowers<false>>>, nullptr},
    {"int", mont_max_bits_2, nullptr, launch_test<PowerTest<IntegerPowers<2>>>, nullptr},
    {"fp32", fp32_max_bits, nullptr, launch_test<PowerTest<TriplePowers<true>>>, nullptr},
    {"fp64", fp64_max_bits, nullptr, launch_test<PowerTest<Fp64Powers>>, nullptr},
    {"mixed", mixed_max_bits, nullptr, launch_test<PowerTest<MixedPowers>>, nullptr},
};

} // namespace

Sweeper *powers_open_cuda(const Device *device, Error *error) {
    return sweeper_open_cuda(device, KERNELS, COUNT_OF(KERNELS), error);
}
