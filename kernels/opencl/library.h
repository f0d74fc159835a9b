// The OpenCL library, which is loaded at run time so that divvy starts on a machine without it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "common/base/error.h"
#include "common/base/text.h"

// These are the functions that divvy calls, each without the "cl" that begins its name.
// clang-format off
#define OPENCL_FUNCTIONS(EACH) \
    EACH(GetPlatformIDs) EACH(GetPlatformInfo) EACH(GetDeviceIDs) EACH(GetDeviceInfo) \
    EACH(CreateContext) EACH(ReleaseContext) EACH(CreateCommandQueue) EACH(ReleaseCommandQueue) \
    EACH(CreateBuffer) EACH(ReleaseMemObject) EACH(CreateProgramWithSource) \
    EACH(CreateProgramWithBinary) EACH(BuildProgram) EACH(GetProgramInfo) \
    EACH(GetProgramBuildInfo) EACH(ReleaseProgram) EACH(CreateKernel) EACH(SetKernelArg) \
    EACH(ReleaseKernel) EACH(EnqueueNDRangeKernel) EACH(EnqueueReadBuffer) \
    EACH(EnqueueWriteBuffer) EACH(EnqueueFillBuffer) EACH(GetEventInfo) EACH(ReleaseEvent) \
    EACH(Flush) EACH(Finish)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define OPENCL_MEMBER(name) __typeof__(cl##name) *name;

typedef struct {
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
} OpenCl;

// Fills in the functions. The library stays loaded for good, as drivers keep threads of their own.
// The error's kind is ERROR_MISSING if the library is not installed.
bool opencl_load(OpenCl *cl, Error *error);

// Says what a status means, with its number, and with the cure if there is a likely one.
Text opencl_status_text(cl_int status);
