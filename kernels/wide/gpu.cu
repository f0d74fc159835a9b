// The GPU's kernel for wide candidates (see wide.h). All the shapes are cases of one switch, so the
// sieve in front of them is compiled once. A launch takes the same case throughout.
#include "kernels/progression/gpu_kernel.cuh"

extern "C" {
#include "kernels/arith/wide_power.h"
#include "kernels/wide/wide.h"
}

namespace {

struct Progression {
    uint64_t first;
    uint32_t stride;
};

template <int Limbs, int Multiplied>
__device__ __forceinline__ uint64_t residue_in(const WidePlan &plan, uint64_t k) {
    constexpr WideShape shape = {Limbs, Multiplied};
    WideChain chain;
    wide_begin(&chain, &plan, k, shape);
#pragma unroll 1
    for (int left = plan.squarings; left; left--) wide_square(&chain, plan.size, shape);
    return wide_end(&chain, &plan, k, shape);
}

#define RESIDUE_CASE(limbs, multiplied)                                                            \
    case WIDE_SHAPE_KEY(limbs, multiplied): return residue_in<limbs, multiplied>(plan, k);

__device__ __forceinline__ uint64_t residue_of(const WidePlan &plan, uint64_t k) {
    switch (WIDE_SHAPE_KEY(plan.shape.limbs, plan.shape.multiplied)) { WIDE_SHAPES(RESIDUE_CASE) }
    return 0;
}

// The lanes take turns in one copy of the code. Indexing by lane would move them out of registers.
__device__ __forceinline__ void find_residues(const WidePlan &plan, const Progression &base,
                                              const uint32_t *index, uint64_t *residues) {
    static_assert(POWER_LANES == 2, "the loop is written for two lanes");
#pragma unroll 1
    for (int lane = 0; lane < POWER_LANES; lane++) {
        const uint64_t k = base.first + (uint64_t)(lane ? index[1] : index[0]) * base.stride;
        residues[1] = residue_of(plan, k);
        if (!lane) residues[0] = residues[1];
    }
}

SWEEP_TEST(WideTest, WidePlan, wide_plan(sweep), Progression,
           (Progression{(uint64_t)first, (uint32_t)stride}),
           find_residues(plan, base, index, residues));

const SweepKernel KERNEL = {"int", nullptr, nullptr, launch_test<WideTest>, nullptr};

} // namespace

Sweeper *wide_open_cuda(const Device *device, Error *error) {
    return sweeper_open_cuda(device, &KERNEL, 1, error);
}
