// OpenCL's kernel for wide candidates (see wide.h). It is compiled for one shape at a time, which
// the host defines as LIMBS and MULTIPLIED.

// A squaring has many products that do not depend on each other, so one lane hides the latency.
#define POWER_LANES 1

#include "kernels/arith/power.h"
#include "kernels/arith/wide_power.h"

typedef WidePlan TestPlan;

PORTABLE void test_residues(const TestPlan *plan, u128 first, u128 stride, const uint32_t *index,
                            uint64_t *residues) {
    const WideShape shape = {LIMBS, MULTIPLIED};
    const uint64_t k = first.low + *index * stride.low;
    WideChain chain;
    wide_begin(&chain, plan, k, shape);
    NO_UNROLL
    for (int left = plan->squarings; left; left--) wide_square(&chain, plan->size, shape);
    *residues = wide_end(&chain, plan, k, shape);
}

#include "kernels/progression/kernel.cl"
