// The host's side of OpenCL's kernels for factors of Fibonacci numbers (see fibonacci.h and
// test.cl).
#include "kernels/progression/opencl.h"

#include "kernels/fibonacci/fibonacci.h"
#include "kernels/fibonacci/opencl_plan.h"

static const char SOURCE[] = {
#include "kernels/fibonacci/test.cl.inc"
    0};

static bool launch(const Sweep *sweep, const OpenClLaunch *where, int limbs, bool fp32,
                   Error *error) {
    const unsigned least_bits = sweep_least_bits(sweep);
    TestPlan plan = {0};
    if (limbs)
        plan.integer = lucas_integer_plan(sweep->row, least_bits);
    else
        plan.triple = lucas_triple_plan(sweep->row, least_bits, fp32);
    return sweeper_launch_opencl(where, text_of("-DLIMBS=%d -DFP32=%d", limbs, fp32),
                                 (OpenClArgument)OPENCL_VALUE(plan), error);
}

OPENCL_KERNELS(launch);

Sweeper *fibonacci_open_opencl(const Device *device, Error *error) {
    return sweeper_open_opencl(device, SOURCE, KERNELS, COUNT_OF(KERNELS), error);
}
