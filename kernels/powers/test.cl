// OpenCL's kernel for 2^p - 1 and 2^p + 1 (see powers.h). The host defines LIMBS and FP32, which
// choose the arithmetic as kernels/progression/opencl.h describes.
#include "kernels/powers/opencl_plan.h"

PORTABLE void test_residues(const TestPlan *plan, u128 first, u128 stride, const uint32_t *index,
                            uint64_t *residues) {
    if (LIMBS) {
        const MontBase base = mont_base(first, stride);
        mont_powers(&plan->mont, &base, index, residues, LIMBS);
    } else {
        const TripleBase base = triple_base(first, stride);
        triple_powers(&plan->triple, &base, index, residues, FP32);
    }
    if (plan->addend > 0) {
        FOR_EACH_LANE (i) residues[i] = first.low + index[i] * stride.low - residues[i];
    }
    FOR_EACH_LANE (i) residues[i]--;
}

#include "kernels/progression/kernel.cl"
