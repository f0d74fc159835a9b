// The back ends that the kernels for wide candidates run on.
#include "kernels/backends.h"
#include "kernels/wide/wide.h"

static Sweeper *(*const OPENERS[BACKEND_COUNT])(const Device *, Error *) = {
    [BACKEND_CPU] = wide_open_cpu,
    [BACKEND_CUDA] = IF_CUDA(wide_open_cuda),
    [BACKEND_OPENCL] = wide_open_opencl,
};

Sweeper *wide_open_kernels(const Device *device, Error *error) {
    return BACKEND_OPEN(OPENERS, device, error);
}
