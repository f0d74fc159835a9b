// The back ends that the trimod kernels run on.
#include "kernels/backends.h"
#include "kernels/trimod/plan.h"

static TowerEngine *(*const OPENERS[BACKEND_COUNT])(const Device *, Error *) = {
    [BACKEND_CPU] = trimod_open_cpu,
    [BACKEND_CUDA] = IF_CUDA(trimod_open_cuda),
};

TowerEngine *trimod_open_kernels(const Device *device, Error *error) {
    return BACKEND_OPEN(OPENERS, device, error);
}

bool trimod_runs_on(const Device *device) {
    return OPENERS[device->backend];
}
