// The back ends that the trial-factoring kernels run on.
#include "kernels/backends.h"
#include "kernels/fibonacci_primes/trial.h"

static TrialFactorer *(*const OPENERS[BACKEND_COUNT])(const Device *, Error *) = {
    [BACKEND_CPU] = trial_open_cpu,
    [BACKEND_CUDA] = IF_CUDA(trial_open_cuda),
};

TrialFactorer *trial_open_kernels(const Device *device, Error *error) {
    return BACKEND_OPEN(OPENERS, device, error);
}

bool trial_runs_on(const Device *device) {
    return OPENERS[device->backend];
}
