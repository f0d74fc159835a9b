// The host's side of OpenCL's kernel for wide candidates (see wide.h and test.cl).
#include "kernels/progression/opencl.h"

#include "kernels/arith/wide_plan.h"
#include "kernels/wide/wide.h"

static const char SOURCE[] = {
#include "kernels/wide/test.cl.inc"
    0};

static bool launch(const Sweep *sweep, const OpenClLaunch *where, Error *error) {
    const WidePlan plan = wide_plan(sweep);
    return sweeper_launch_opencl(
        where, text_of("-DLIMBS=%d -DMULTIPLIED=%d", plan.shape.limbs, plan.shape.multiplied),
        (OpenClArgument)OPENCL_VALUE(plan), error);
}

Sweeper *wide_open_opencl(const Device *device, Error *error) {
    static const OpenClSweepKernel kernel = {{"int", NULL, NULL, NULL, launch}, FLOATS_ROUNDED};
    return sweeper_open_opencl(device, SOURCE, &kernel, 1, error);
}
