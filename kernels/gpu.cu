// CUDA's row of the table of back ends (backends.h). It lists the machine's NVIDIA GPUs, says which
// of them can be used, and names the toolkit that this program was built with.
#include <cstdio>
#include <cstdlib>

#include "kernels/gpu_calls.cuh"

extern "C" {
#include "kernels/backends.h"
#include "kernels/cuda_advice.h"
}

// The driver's version is 0 if there is no driver.
static CudaVersions find_versions(void) {
    CudaVersions versions = {CUDART_VERSION, 0};
    cudaDriverGetVersion(&versions.driver);
    return versions;
}

// Returns the driver's version, as "580.95.05". A container may hide that, and then the version of
// CUDA that the driver supports stands in for it.
static Text driver_version(int cuda) {
    Text version = text_of("for CUDA %s", cuda_version_text(cuda).text);
    if (FILE *file = fopen("/sys/module/nvidia/version", "re")) {
        Text exact;
        if (fscanf(file, "%32s", exact.text) == 1) version = exact;
        fclose(file);
    }
    return version;
}

static void explain_no_card(cudaError_t status, CudaVersions versions, Error *why) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (status == cudaErrorStubLibrary ||
        (status == cudaErrorInsufficientDriver && !versions.driver))
        error_set(why, ERROR_MISSING, "no NVIDIA driver is installed");
    else if (status == cudaErrorInsufficientDriver)
        cuda_explain_old_driver(versions, why);
    else if (status == cudaErrorNoDevice && visible)
        error_set(why, ERROR_MISSING, "CUDA finds none with CUDA_VISIBLE_DEVICES='%s'",
                  text_excerpt(visible).text);
    else
        error_set(why, ERROR_SYSTEM,
                  "the NVIDIA driver is installed, but says \"%s\": see what nvidia-smi says, and "
                  "restart the machine if the driver was just updated",
                  cudaGetErrorString(status));
}

size_t cuda_list(Device *devices, size_t most, Error *why) {
    const CudaVersions versions = find_versions();
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    const size_t listed = status == cudaSuccess ? LESSER((size_t)count, most) : 0;
    for (unsigned i = 0; i < listed; i++) {
        // A card that does not answer is listed all the same, and cuda_check then says why.
        cudaDeviceProp card = {};
        if (cudaGetDeviceProperties(&card, (int)i) != cudaSuccess) sprintf(card.name, "unknown");
        Device &device = devices[i] = {};
        device.backend = BACKEND_CUDA, device.number = i;
        device.vendor = VENDOR_NVIDIA, device.is_gpu = true;
        device.name = text_of("gpu:%u", i), device.model = text_of("%.100s", card.name);
        device.details =
            text_of("compute capability %d.%d, %d multiprocessors, %zu MiB, driver for CUDA %s",
                    card.major, card.minor, card.multiProcessorCount, card.totalGlobalMem >> 20,
                    cuda_version_text(versions.driver).text);
        device.driver = driver_version(versions.driver);
        device.bus_id =
            text_of("%04X:%02X:%02X.0", card.pciDomainID, card.pciBusID, card.pciDeviceID);
    }
    if (!listed) explain_no_card(status, versions, why);
    return listed;
}

// This kernel is compiled for the same architectures as the others, so a card that can load it can
// load them all.
static __global__ void probe() {}

bool cuda_check(const Device *device, Error *why) {
    cudaDeviceProp card = {};
    cudaFuncAttributes attributes;
    cudaError_t status = gpu_start((int)device->number, &card);
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);
    if (status == cudaSuccess) return true;

    cudaGetDeviceProperties(&card, (int)device->number);
    const int capability = 10 * card.major + card.minor;
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction)
        cuda_explain_lack_of_code(find_versions(), capability, why);
    else if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilerNotFound)
        cuda_explain_uncompiled_ptx(find_versions(), capability, why);
    else
        error_set(why, ERROR_SYSTEM, "%s%s", cudaGetErrorString(status), gpu_cure(status));
    return false;
}

Text cuda_toolkit(void) {
    return text_of("CUDA %s", cuda_version_text(CUDART_VERSION).text);
}
