// A build without CUDA has no GPUs.
#include "kernels/gpu.h"

size_t gpu_list(Device *devices, size_t most, Error *why) {
    (void)devices, (void)most;
    error_set(why, ERROR_INPUT, "this divvy was built without CUDA: install nvcc and rebuild");
    return 0;
}

Text gpu_toolkit(void) {
    return text_of("CPU only");
}
