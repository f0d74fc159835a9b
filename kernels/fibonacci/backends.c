// The back ends that the Fibonacci kernels run on.
#include "kernels/backends.h"
#include "kernels/fibonacci/fibonacci.h"

static Sweeper *(*const OPENERS[BACKEND_COUNT])(const Device *, Error *) = {
    [BACKEND_CPU] = fibonacci_open_cpu,
    [BACKEND_CUDA] = IF_CUDA(fibonacci_open_cuda),
    [BACKEND_OPENCL] = fibonacci_open_opencl,
};

Sweeper *fibonacci_open_kernels(const Device *device, Error *error) {
    return BACKEND_OPEN(OPENERS, device, error);
}
