// Finds out which kernels an OpenCL device's floats are good enough for. OpenCL lets a device flush
// subnormal numbers to zero, and some drivers' fma rounds twice. So divvy runs a trial, and does
// not rest on what the driver claims.
#pragma once

#include "kernels/opencl/context.h"

// Each level includes those before it.
typedef enum {
    FLOATS_UNFIT,
    FLOATS_ROUNDED,   // Each operation rounds to nearest, and none is fused unasked.
    FLOATS_FUSED,     // fma rounds once.
    FLOATS_SUBNORMAL, // Subnormal numbers are kept.
} FloatSupport;

// Fails, with the kind ERROR_INPUT, if the device's floats are unfit.
bool opencl_try_floats(OpenClContext *context, FloatSupport *support, Error *error);
