// What a family of kernels needs to run behind OpenCL's sweeper (opencl.c). The family has a .cl
// file that includes kernel.cl, and a table of the ways in which it can be compiled.
#pragma once

#include "kernels/opencl/floats.h"
#include "kernels/progression/sweep.h"

typedef struct {
    SweepKernel kernel;
    FloatSupport needs;
} OpenClSweepKernel;

// The sweeper has those of the kernels that the device's floats are good enough for. The first must
// need no more than FLOATS_ROUNDED. `source` is the family's .cl file.
Sweeper *sweeper_open_opencl(const Device *device, const char *source,
                             const OpenClSweepKernel *kernels, size_t count, Error *error);

// An OpenClTest calls this with the compiler's options for its kernel, and with its TestPlan.
bool sweeper_launch_opencl(const OpenClLaunch *launch, Text options, OpenClArgument plan,
                           Error *error);

// Defines the table KERNELS of a family that has each kind of arithmetic without FP64. `launch` is
// an OpenClTest with two more arguments: the number of limbs for kernels/arith/montgomery.h, or 0
// for triple.h, and whether that uses the squaring of fp32.h.
#define OPENCL_TEST(launch, limbs, fp32)                                                           \
    static bool launch##_##limbs##_##fp32(const Sweep *sweep, const OpenClLaunch *where,           \
                                          Error *error) {                                          \
        return launch(sweep, where, limbs, fp32, error);                                           \
    }
#define OPENCL_KERNELS(launch)                                                                     \
    OPENCL_TEST(launch, 5, 0)                                                                      \
    OPENCL_TEST(launch, 4, 0)                                                                      \
    OPENCL_TEST(launch, 3, 0)                                                                      \
    OPENCL_TEST(launch, 2, 0)                                                                      \
    OPENCL_TEST(launch, 0, 0)                                                                      \
    OPENCL_TEST(launch, 0, 1)                                                                      \
    static const OpenClSweepKernel KERNELS[] = {                                                   \
        {{"int", mont_max_bits_5, NULL, NULL, launch##_5_0}, FLOATS_ROUNDED},                      \
        {{"int", mont_max_bits_4, NULL, NULL, launch##_4_0}, FLOATS_ROUNDED},                      \
        {{"int", mont_max_bits_3, NULL, NULL, launch##_3_0}, FLOATS_ROUNDED},                      \
        {{"int", mont_max_bits_2, NULL, NULL, launch##_2_0}, FLOATS_ROUNDED},                      \
        {{"int", triple_max_bits, NULL, NULL, launch##_0_0}, FLOATS_FUSED},                        \
        {{"fp32", fp32_max_bits, NULL, NULL, launch##_0_1}, FLOATS_SUBNORMAL},                     \
    }
