// Turns the value of --device into a list of devices, by asking the back ends what they have.
#include "worker/devices.h"

#include <string.h>

#include "common/math/number.h"
#include "kernels/backends.h"

enum { MAX_THREADS = 1024 };

static bool choose_threads(DeviceList *devices, const char *number, Error *error) {
    u128 threads;
    if (!number_parse_within(&threads, number, "the number of threads", 1, MAX_THREADS, error))
        return false;
    devices->items[0] = backend_cpu_device((unsigned)threads);
    devices->count = 1;
    return true;
}

// Chooses all of a back end's devices, or the one that `number` names if it is not NULL.
static bool choose(DeviceList *devices, BackendId backend, const char *number, Error *error) {
    if (number && backend == BACKEND_CPU) return choose_threads(devices, number, error);
    u128 index = 0;
    if (number && !number_parse_within(&index, number, "the GPU's number", 0, UINT32_MAX, error))
        return false;
    devices->count = backend_list(backend, devices->items, MAX_DEVICES, error);
    if (!devices->count) return FAIL(error, ERROR_INPUT, "no GPU can be used: %s", error->message);
    if (!number) return true;
    Text present = {""};
    for (size_t i = 0; i < devices->count; i++) {
        present = text_of("%s%s%s", present.text, i ? ", " : "", devices->items[i].name.text);
        if (devices->items[i].number != index) continue;
        devices->items[0] = devices->items[i];
        devices->count = 1;
        return true;
    }
    return FAIL(error, ERROR_INPUT, "there is no %s:%s (this machine has %s)",
                BACKENDS[backend].name, number_text(index).text, present.text);
}

static bool choose_by_name(DeviceList *devices, const char *choice, Error *error) {
    Error *no_gpu = &devices->no_gpu;
    no_gpu->kind = ERROR_NONE;
    if (!strcmp(choice, "auto"))
        return choose(devices, BACKEND_CUDA, NULL, no_gpu) ||
               choose(devices, BACKEND_CPU, NULL, error);
    const size_t length = strcspn(choice, ":");
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if (!strncmp(choice, BACKENDS[backend].name, length) && !BACKENDS[backend].name[length])
            return choose(devices, backend, choice[length] ? choice + length + 1 : NULL, error);
    return FAIL(error, ERROR_INPUT, "unknown device '%s': use auto, gpu, gpu:N, cpu or cpu:THREADS",
                text_excerpt(choice).text);
}

bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error) {
    if (!choose_by_name(devices, choice, error)) return false;
    for (size_t i = 0; i < devices->count; i++) devices->items[i].gentle = gentle;
    return true;
}

void devices_log_fallback(const DeviceList *devices, const Log *log) {
    if (devices->no_gpu.kind)
        log_line(log, LOG_INFO, "using the CPU, as %s", devices->no_gpu.message);
}

Text devices_text(const DeviceList *devices) {
    const Device *first = &devices->items[0];
    if (devices->count > 1) return text_of("%zu GPUs", devices->count);
    return text_of("%s (%s)", first->name.text, first->model.text);
}
