// Turns the value of --device into a list of devices, by asking the back ends what they have.
#include "worker/devices.h"

#include <string.h>

#include "common/math/number.h"

enum { MAX_THREADS = 1024 };

static bool choose_threads(DeviceList *devices, const char *number, Error *error) {
    u128 threads;
    if (!number_parse_within(&threads, number, "the number of threads", 1, MAX_THREADS, error))
        return false;
    devices->items[0] = backend_cpu_device((unsigned)threads);
    devices->count = 1;
    return true;
}

static bool keep_only(DeviceList *devices, const Backend *backend, u128 index, Error *error) {
    Text present = {""};
    for (size_t i = 0; i < devices->count; i++) {
        present = text_of("%s%s%s", present.text, i ? ", " : "", devices->items[i].name.text);
        if (devices->items[i].number != index) continue;
        devices->items[0] = devices->items[i];
        devices->count = 1;
        return true;
    }
    return FAIL(error, ERROR_INPUT, "there is no %s:%s (this machine has %s)", backend->name,
                number_text(index).text, present.text);
}

// If no device is left, the error quotes one that may yet clear up, or else the first.
static bool skip_unusable(DeviceList *devices, const Backend *backend, Error *error) {
    size_t kept = 0;
    const SkippedDevice *quoted = devices->skipped;
    for (size_t i = 0; i < devices->count; i++) {
        SkippedDevice *next = &devices->skipped[devices->skipped_count];
        next->device = devices->items[i];
        if (!backend->check || backend->check(&next->device, &next->why)) {
            devices->items[kept++] = next->device;
            continue;
        }
        devices->skipped_count++;
        if (next->why.kind == ERROR_SYSTEM) quoted = next;
    }
    devices->count = kept;
    return kept || FAIL(error, quoted->why.kind, "no GPU can be used: %s (%s): %s",
                        quoted->device.name.text, quoted->device.model.text, quoted->why.message);
}

// Chooses all of a back end's devices, or the one that `number` names if it is not NULL.
static bool choose(DeviceList *devices, const Backend *backend, const char *number, Error *error) {
    u128 index = 0;
    if (number && !number_parse_within(&index, number, "the GPU's number", 0, UINT32_MAX, error))
        return false;
    devices->count = backend_list(backend, devices->items, MAX_DEVICES, error);
    if (!devices->count) return FAIL(error, error->kind, "no GPU can be used: %s", error->message);
    return (!number || keep_only(devices, backend, index, error)) &&
           skip_unusable(devices, backend, error);
}

// A card that is busy now would leave a worker on the CPU for good, so that is an error.
static bool choose_automatically(DeviceList *devices, const Backend *backends, Error *error) {
    if (choose(devices, &backends[BACKEND_CUDA], NULL, error)) return true;
    if (devices->skipped_count && error->kind == ERROR_SYSTEM) return false;
    devices->no_gpu = *error;
    if (devices->skipped_count) error_set(&devices->no_gpu, error->kind, "no GPU can be used");
    devices->is_gpu_expected = backends[BACKEND_CUDA].list && error->kind != ERROR_MISSING;
    return choose(devices, &backends[BACKEND_CPU], NULL, error);
}

bool devices_choose_among(DeviceList *devices, const Backend *backends, const char *choice,
                          Error *error) {
    devices->no_gpu.kind = ERROR_NONE, devices->is_gpu_expected = false;
    devices->count = devices->skipped_count = 0;
    if (!strcmp(choice, "auto")) return choose_automatically(devices, backends, error);
    const size_t length = strcspn(choice, ":");
    const char *number = choice[length] ? choice + length + 1 : NULL;
    for (BackendId id = 0; id < BACKEND_COUNT; id++) {
        if (strncmp(choice, backends[id].name, length) != 0 || backends[id].name[length]) continue;
        return number && id == BACKEND_CPU ? choose_threads(devices, number, error)
                                           : choose(devices, &backends[id], number, error);
    }
    return FAIL(error, ERROR_INPUT, "unknown device '%s': use auto, gpu, gpu:N, cpu or cpu:THREADS",
                text_excerpt(choice).text);
}

bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error) {
    if (!devices_choose_among(devices, BACKENDS, choice, error)) return false;
    for (size_t i = 0; i < devices->count; i++) devices->items[i].gentle = gentle;
    return true;
}

void devices_log_skipped(const Device *device, const Error *why, const Log *log) {
    log_line(log, LOG_WARNING, "%s (%s) is skipped: %s", device->name.text, device->model.text,
             why->message);
}

void devices_log_choice(const DeviceList *devices, const Log *log) {
    for (size_t i = 0; i < devices->skipped_count; i++)
        devices_log_skipped(&devices->skipped[i].device, &devices->skipped[i].why, log);
    if (devices->no_gpu.kind)
        log_line(log, devices->is_gpu_expected ? LOG_WARNING : LOG_INFO, "using the CPU, as %s",
                 devices->no_gpu.message);
}

Text devices_text(const DeviceList *devices) {
    const Device *first = &devices->items[0];
    if (devices->count > 1) return text_of("%zu GPUs", devices->count);
    return text_of("%s (%s)", first->name.text, first->model.text);
}
