// OpenCL's kernel for factors of Fibonacci numbers (see fibonacci.h). The host defines LIMBS and
// FP32, which choose the arithmetic as kernels/progression/opencl.h describes.

// A step has two squarings that do not depend on each other, so one lane hides the latency.
#define POWER_LANES 1

#include "kernels/fibonacci/opencl_plan.h"

PORTABLE void test_residues(const TestPlan *plan, u128 first, u128 stride, const uint32_t *index,
                            uint64_t *residues) {
    if (LIMBS) {
        const MontBase base = mont_base(first, stride);
        lucas_integer(&plan->integer, &base, index, residues, LIMBS);
    } else {
        const TripleBase base = triple_base(first, stride);
        lucas_triple(&plan->triple, &base, index, residues, FP32);
    }
}

#include "kernels/progression/kernel.cl"
