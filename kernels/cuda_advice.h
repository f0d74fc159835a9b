// What to tell someone whose NVIDIA driver or card does not suit this build: the cause and the
// cure. A version is written as CUDA writes it, 12040 for 12.4, and a compute capability as 86
// for 8.6.
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"

typedef struct {
    int toolkit; // This program was built with this version.
    int driver;  // The driver supports versions up to this one.
} CudaVersions;

Text cuda_version_text(int version);

// These set `why`, with the kind ERROR_INPUT.
void cuda_explain_old_driver(CudaVersions versions, Error *why);
void cuda_explain_lack_of_code(CudaVersions versions, int capability, Error *why);
void cuda_explain_uncompiled_ptx(CudaVersions versions, int capability, Error *why);
