// From --device to the devices that it names.
#include "worker/devices.h"

#include <stdio.h>
#include <string.h>

#include "common/math/number.h"
#include "kernels/gpu.h"
#include "kernels/threads.h"

enum { MAX_THREADS = 1024 };

static Text cpu_model(void) {
    Text model = {"CPU"};
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return model;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (sscanf(line, "model name : %100[^\n]", model.text) == 1) break;
    fclose(file);
    return model;
}

static bool choose_cpu(DeviceList *devices, const char *number, Error *error) {
    u128 count = threads_cores();
    if (number &&
        !number_parse_within(&count, number, "the number of threads", 1, MAX_THREADS, error))
        return false;
    unsigned threads = (unsigned)count;
    devices->items[0] =
        (Device){.number = threads,
                 .name = text_of("cpu:%u", threads),
                 .model = cpu_model(),
                 .details = text_of("%u thread%s", threads, threads > 1 ? "s" : "")};
    devices->count = 1;
    return true;
}

static bool choose_gpus(DeviceList *devices, const char *number, Error *error) {
    u128 index = 0;
    if (number && !number_parse_within(&index, number, "the GPU's number", 0, UINT32_MAX, error))
        return false;
    devices->count = gpu_list(devices->items, MAX_DEVICES, error);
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
    return FAIL(error, ERROR_INPUT, "there is no gpu:%s (this machine has %s)",
                number_text(index).text, present.text);
}

bool devices_choose(DeviceList *devices, const char *choice, Error *error) {
    Error *no_gpu = &devices->no_gpu;
    no_gpu->kind = ERROR_NONE;
    if (!strcmp(choice, "auto"))
        return choose_gpus(devices, NULL, no_gpu) || choose_cpu(devices, NULL, error);
    if (strcspn(choice, ":") == 3) {
        const char *number = choice[3] ? choice + 4 : NULL;
        if (!strncmp(choice, "gpu", 3)) return choose_gpus(devices, number, error);
        if (!strncmp(choice, "cpu", 3)) return choose_cpu(devices, number, error);
    }
    return FAIL(error, ERROR_INPUT, "unknown device '%s': use auto, gpu, gpu:N, cpu or cpu:THREADS",
                text_excerpt(choice).text);
}
