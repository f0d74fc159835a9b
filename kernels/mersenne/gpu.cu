// The Mersenne kernels for the GPU: the shared sieve in front of each kind of arithmetic.
#include "kernels/progression/gpu_kernel.cuh"

extern "C" {
#include "kernels/arith/fp64.h"
#include "kernels/arith/montgomery.h"
#include "kernels/mersenne/kernels.h"
}

namespace {

// 2^p mod q is never 0, so this cannot wrap.
__device__ __forceinline__ void subtract_one(uint64_t *residues) {
#pragma unroll
    for (int i = 0; i < POWER_LANES; i++) residues[i]--;
}

struct Fp64Test {
    using Base = Fp64Base;
    Fp64Plan plan;

    __device__ Base base(u128 first, u128 stride) const {
        return fp64_base(&plan, first, stride);
    }
    __device__ void residues(const Base &base, const uint32_t *index, uint64_t *residues) const {
        fp64_powers(&plan, &base, index, residues);
        subtract_one(residues);
    }
    static int launch(const Sweep *sweep, const GpuLaunch *launch) {
        Fp64Plan plan = fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep));
        return launch_test(Fp64Test{plan}, launch);
    }
};

template <int LimbCount> struct IntegerTest {
    using Base = MontBase;
    MontPlan plan;

    __device__ Base base(u128 first, u128 stride) const {
        return mont_base(first, stride);
    }
    __device__ void residues(const Base &base, const uint32_t *index, uint64_t *residues) const {
        mont_powers(&plan, &base, index, residues, LimbCount);
        subtract_one(residues);
    }
    static int launch(const Sweep *sweep, const GpuLaunch *launch) {
        MontPlan plan = mont_plan(sweep->row, sweep_least_bits(sweep), LimbCount);
        return launch_test(IntegerTest{plan}, launch);
    }
    static unsigned reach(unsigned) {
        return mont_reach(LimbCount);
    }
};

const SweepKernel KERNELS[] = {
    {"int", IntegerTest<2>::reach, nullptr, IntegerTest<2>::launch},
    {"int", IntegerTest<3>::reach, nullptr, IntegerTest<3>::launch},
    {"int", IntegerTest<4>::reach, nullptr, IntegerTest<4>::launch},
    {"int", IntegerTest<5>::reach, nullptr, IntegerTest<5>::launch},
    {"fp64", fp64_reach, nullptr, Fp64Test::launch},
};

} // namespace

Sweeper *mersenne_open_gpu(const Device *device, Error *error) {
    return sweeper_open_gpu(device, KERNELS, COUNT_OF(KERNELS), error);
}
