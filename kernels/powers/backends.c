// The back ends that the kernels for 2^p - 1 and 2^p + 1 run on.
#include "kernels/backends.h"
#include "kernels/powers/powers.h"

static Sweeper *(*const OPENERS[BACKEND_COUNT])(const Device *, Error *) = {
    [BACKEND_CPU] = powers_open_cpu,
    [BACKEND_CUDA] = IF_CUDA(powers_open_cuda),
    [BACKEND_OPENCL] = powers_open_opencl,
};

Sweeper *powers_open_kernels(const Device *device, Error *error) {
    return BACKEND_OPEN(OPENERS, device, error);
}
