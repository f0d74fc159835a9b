// The host's side of OpenCL's kernels for 2^p - 1 and 2^p + 1 (see powers.h and test.cl).
#include "kernels/progression/opencl.h"

#include "kernels/powers/opencl_plan.h"
#include "kernels/powers/powers.h"

static const char SOURCE[] = {
#include "kernels/powers/test.cl.inc"
    0};

static bool launch(const Sweep *sweep, const OpenClLaunch *where, int limbs, bool fp32,
                   Error *error) {
    const unsigned least_bits = sweep_least_bits(sweep);
    TestPlan plan = {.addend = sweep->addend};
    if (limbs)
        plan.mont = mont_plan(sweep->row, least_bits, limbs);
    else
        plan.triple = triple_plan(sweep->row, least_bits, fp32);
    return sweeper_launch_opencl(where, text_of("-DLIMBS=%d -DFP32=%d", limbs, fp32),
                                 (OpenClArgument)OPENCL_VALUE(plan), error);
}

OPENCL_KERNELS(launch);

Sweeper *powers_open_opencl(const Device *device, Error *error) {
    return sweeper_open_opencl(device, SOURCE, KERNELS, COUNT_OF(KERNELS), error);
}
