// CUDA's row of the table of back ends (backends.h). It lists the machine's NVIDIA GPUs, and names
// the toolkit that this program was built with.
#include <cuda_runtime.h>

#include <cstdio>

extern "C" {
#include "kernels/backends.h"
}

static Text version_text(int version) {
    return text_of("%d.%d", version / 1000, version % 1000 / 10);
}

// Returns the driver's version, as "580.95.05". A container may hide that, and then the version of
// CUDA that the driver supports stands in for it.
static Text driver_version(int cuda) {
    Text version = text_of("for CUDA %s", version_text(cuda).text);
    if (FILE *file = fopen("/sys/module/nvidia/version", "re")) {
        Text exact;
        if (fscanf(file, "%32s", exact.text) == 1) version = exact;
        fclose(file);
    }
    return version;
}

size_t cuda_list(Device *devices, size_t most, Error *why) {
    int driver = 0, count = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t status = cudaGetDeviceCount(&count);
    size_t listed = 0;
    for (int i = 0; i < count && listed < most; i++) {
        cudaDeviceProp card;
        status = cudaGetDeviceProperties(&card, i);
        if (status != cudaSuccess) continue;
        devices[listed++] = {
            BACKEND_CUDA,
            (unsigned)i,
            text_of("gpu:%d", i),
            text_of("%.100s", card.name),
            text_of("compute capability %d.%d, %d multiprocessors, %zu MiB, "
                    "driver for CUDA %s",
                    card.major, card.minor, card.multiProcessorCount, card.totalGlobalMem >> 20,
                    version_text(driver).text),
            driver_version(driver),
            false,
            text_of("%04X:%02X:%02X.0", card.pciDomainID, card.pciBusID, card.pciDeviceID)};
    }
    if (!listed)
        error_set(why, ERROR_INPUT, "%s",
                  driver ? cudaGetErrorString(status) : "no NVIDIA driver is installed");
    return listed;
}

Text cuda_toolkit(void) {
    return text_of("CUDA %s", version_text(CUDART_VERSION).text);
}
