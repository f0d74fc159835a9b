// Compiles OpenCL kernels, and keeps the compiled programs in the cache on disk.
#pragma once

#include "kernels/opencl/context.h"

// Returns the kernel, for the caller to release. If the driver cannot compile it, the error has the
// kind ERROR_INPUT. It then quotes the driver's log, and names a file that holds all of that.
cl_kernel opencl_compile(const OpenClContext *context, const OpenClKernelName *name, Error *error);
