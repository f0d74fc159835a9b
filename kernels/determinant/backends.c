// The back ends that the determinant kernels run on.
#include "kernels/backends.h"
#include "kernels/determinant/batch.h"

static Condenser *(*const OPENERS[BACKEND_COUNT])(const Device *, Error *) = {
    [BACKEND_CPU] = determinant_open_cpu,
    [BACKEND_CUDA] = IF_CUDA(determinant_open_cuda),
};

Condenser *determinant_open_kernels(const Device *device, Error *error) {
    return BACKEND_OPEN(OPENERS, device, error);
}

bool determinant_runs_on(const Device *device) {
    return OPENERS[device->backend];
}
