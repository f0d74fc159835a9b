// The kernel that tries a device's floats (see floats.h).
#include "kernels/opencl/float_trial.h"

__kernel void try_floats(__global const FloatOperands *operands, __global FloatResults *results) {
    results[get_global_id(0)] = float_trial(operands[get_global_id(0)]);
}
