// The table of back ends, and the CPU's row of it. kernels/gpu.cu has the functions of CUDA's row,
// and kernels/opencl/ those of OpenCL's.
#include "kernels/backends.h"

#include <stdio.h>

#include "kernels/threads.h"

static Text cpu_model(void) {
    Text model = {"CPU"};
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return model;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (sscanf(line, "model name : %100[^\n]", model.text) == 1) break;
    fclose(file);
    return model;
}

Device backend_cpu_device(unsigned threads) {
    return (Device){.backend = BACKEND_CPU,
                    .number = threads,
                    .name = text_of("cpu:%u", threads),
                    .model = cpu_model(),
                    .details = text_of("%u thread%s", threads, threads > 1 ? "s" : "")};
}

// All the cores that this process may use make one device.
static size_t cpu_list(Device *devices, size_t most, Error *why) {
    (void)most, (void)why;
    devices[0] = backend_cpu_device(threads_cores());
    return 1;
}

const Backend BACKENDS[BACKEND_COUNT] = {
    [BACKEND_CPU] = {"cpu", cpu_list, NULL, NULL, NULL},
    [BACKEND_CUDA] = {"gpu", IF_CUDA(cuda_list), IF_CUDA(cuda_check), IF_CUDA(cuda_toolkit),
                      "this divvy was built without CUDA: install nvcc and rebuild"},
    [BACKEND_OPENCL] = {"opencl", opencl_list, opencl_check, NULL, NULL},
};

size_t backend_list(const Backend *backend, Device *devices, size_t most, Error *why) {
    if (backend->list) return backend->list(devices, most, why);
    return FAIL(why, ERROR_INPUT, "%s", backend->if_absent);
}

Text backends_toolkits(void) {
    Text all = {""};
    for (const Backend *backend = BACKENDS; backend < BACKENDS + BACKEND_COUNT; backend++)
        if (backend->toolkit)
            all = text_of("%s%s%s", all.text, *all.text ? ", " : "", backend->toolkit().text);
    return *all.text ? all : text_of("CPU only");
}
