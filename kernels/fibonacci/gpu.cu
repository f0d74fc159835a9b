// The Fibonacci kernels for the GPU.
#include "kernels/progression/gpu_kernel.cuh"

extern "C" {
#include "kernels/fibonacci/fibonacci.h"
#include "kernels/fibonacci/ladder.h"
}

namespace {

struct Fp64Test {
    using Base = Fp64Base;
    LucasFp64 plan;

    explicit Fp64Test(const Sweep *sweep)
        : plan(lucas_fp64_plan(sweep->row, sweep_least_bits(sweep), sweep_most_bits(sweep))) {}
    __device__ Base base(u128 first, u128 stride) const {
        return fp64_base(&plan.arithmetic, first, stride);
    }
    __device__ void residues(const Base &base, const uint32_t *index, uint64_t *residues) const {
        lucas_fp64(&plan, &base, index, residues);
    }
};

struct MixedTest {
    using Base = MixedBase;
    LucasMixed plan;

    explicit MixedTest(const Sweep *sweep)
        : plan(lucas_mixed_plan(sweep->row, sweep_least_bits(sweep))) {}
    __device__ Base base(u128 first, u128 stride) const {
        return mixed_base(first, stride);
    }
    __device__ void residues(const Base &base, const uint32_t *index, uint64_t *residues) const {
        lucas_mixed(&plan, &base, index, residues);
    }
};

template <int LimbCount> struct IntegerTest {
    using Base = MontBase;
    LucasInteger plan;

    explicit IntegerTest(const Sweep *sweep)
        : plan(lucas_integer_plan(sweep->row, sweep_least_bits(sweep))) {}
    __device__ Base base(u128 first, u128 stride) const {
        return mont_base(first, stride);
    }
    __device__ void residues(const Base &base, const uint32_t *index, uint64_t *residues) const {
        lucas_integer(&plan, &base, index, residues, LimbCount);
    }
};

const SweepKernel KERNELS[] = {
    {"int", mont_reach_5, nullptr, launch_test<IntegerTest<5>>},
    {"int", mont_reach_4, nullptr, launch_test<IntegerTest<4>>},
    {"int", mont_reach_3, nullptr, launch_test<IntegerTest<3>>},
    {"int", mont_reach_2, nullptr, launch_test<IntegerTest<2>>},
    {"fp64", lucas_fp64_reach, nullptr, launch_test<Fp64Test>},
    {"mixed", lucas_mixed_reach, nullptr, launch_test<MixedTest>},
};

} // namespace

Sweeper *fibonacci_open_cuda(const Device *device, Error *error) {
    return sweeper_open_cuda(device, KERNELS, COUNT_OF(KERNELS), error);
}
