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

static Error *skip(DeviceList *devices, const Device *device, bool is_unwanted) {
    SkippedDevice *skipped = &devices->skipped[devices->skipped_count++];
    skipped->device = *device, skipped->is_unwanted = is_unwanted;
    return &skipped->why;
}

static void take_if_usable(DeviceList *devices, const Backend *backend, Device device) {
    Error why;
    if (!backend->check || backend->check(&device, &why))
        devices->items[devices->count++] = device;
    else
        *skip(devices, &device, false) = why;
}

// Returns a skipped device whose fault may yet clear up, or else the first that has a fault.
static const SkippedDevice *find_fault(const DeviceList *devices) {
    const SkippedDevice *found = NULL;
    for (size_t i = 0; i < devices->skipped_count; i++) {
        const SkippedDevice *each = &devices->skipped[i];
        if (!each->is_unwanted && (!found || each->why.kind == ERROR_SYSTEM)) found = each;
    }
    return found;
}

static bool fail_with(const SkippedDevice *fault, Error *error) {
    return FAIL(error, fault->why.kind, "no GPU can be used: %s (%s): %s", fault->device.name.text,
                fault->device.model.text, fault->why.message);
}

static bool skip_unusable(DeviceList *devices, const Backend *backend, Error *error) {
    const size_t listed = devices->count;
    devices->count = 0;
    for (size_t i = 0; i < listed; i++) take_if_usable(devices, backend, devices->items[i]);
    const SkippedDevice *fault = find_fault(devices);
    return devices->count || !fault || fail_with(fault, error);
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

// One driver lists each of its cards once. Where a driver gives no address, two drivers' cards of
// one maker count as the same, since to use a card twice is worse than to leave one for --device.
static bool is_same_card(const Device *a, const Device *b) {
    if (a->backend == b->backend && !strcmp(a->driver.text, b->driver.text)) return false;
    if (*a->bus_id.text && *b->bus_id.text) return !strcmp(a->bus_id.text, b->bus_id.text);
    return a->vendor == b->vendor;
}

// Returns the device that already stands for this card: one that was taken, or one that CUDA
// finds only busy or full.
static const Device *find_card(const DeviceList *devices, const Device *card) {
    for (size_t i = 0; i < devices->count; i++)
        if (is_same_card(&devices->items[i], card)) return &devices->items[i];
    for (size_t i = 0; i < devices->skipped_count; i++) {
        const SkippedDevice *each = &devices->skipped[i];
        if (each->device.backend == BACKEND_CUDA && each->why.kind == ERROR_SYSTEM &&
            is_same_card(&each->device, card))
            return &each->device;
    }
    return NULL;
}

static void add_opencl_cards(DeviceList *devices, const Backend *opencl) {
    Device listed[MAX_DEVICES];
    const size_t room = MAX_DEVICES - devices->count - devices->skipped_count,
                 count = room ? backend_list(opencl, listed, room, &(Error){0}) : 0;
    for (const Device *device = listed; device < listed + count; device++) {
        const Device *twin = find_card(devices, device);
        if (!device->is_gpu)
            error_set(skip(devices, device, true), ERROR_INPUT, "it is not a GPU");
        else if (twin)
            error_set(skip(devices, device, true), ERROR_INPUT, "it is the same card as %s",
                      twin->name.text);
        else
            take_if_usable(devices, opencl, *device);
    }
}

static bool has_nvidia_card(const DeviceList *devices) {
    for (size_t i = 0; i < devices->count; i++)
        if (devices->items[i].vendor == VENDOR_NVIDIA) return true;
    return false;
}

// A card that CUDA finds busy now would leave a worker on a slower device for good, so that is an
// error. OpenCL's statuses do not tell a busy card from a broken driver, so there it is a warning.
static bool choose_automatically(DeviceList *devices, const Backend *backends, Error *error) {
    const Backend *cuda = &backends[BACKEND_CUDA];
    Error no_cuda = {0};
    const size_t listed = devices->count =
        backend_list(cuda, devices->items, MAX_DEVICES, &no_cuda);
    if (!skip_unusable(devices, cuda, error) && error->kind == ERROR_SYSTEM) return false;
    const bool is_cuda_expected = !listed && cuda->list && no_cuda.kind != ERROR_MISSING;
    add_opencl_cards(devices, &backends[BACKEND_OPENCL]);
    if (devices->count) {
        if (is_cuda_expected || (!listed && has_nvidia_card(devices))) devices->no_cuda = no_cuda;
        return true;
    }
    const SkippedDevice *fault = find_fault(devices);
    devices->is_gpu_expected = fault || is_cuda_expected;
    if (fault && !is_cuda_expected)
        error_set(&devices->no_gpu, ERROR_INPUT, "no GPU can be used");
    else
        error_set(&devices->no_gpu, no_cuda.kind, "no GPU can be used: %s%s", no_cuda.message,
                  is_cuda_expected ? "" : ", and OpenCL has no GPU either");
    devices->count = backend_list(&backends[BACKEND_CPU], devices->items, 1, error);
    return devices->count;
}

bool devices_choose_among(DeviceList *devices, const Backend *backends, const char *choice,
                          Error *error) {
    devices->no_gpu.kind = devices->no_cuda.kind = ERROR_NONE, devices->is_gpu_expected = false;
    devices->count = devices->skipped_count = 0;
    devices->is_automatic = !strcmp(choice, "auto");
    if (devices->is_automatic) return choose_automatically(devices, backends, error);
    const size_t length = strcspn(choice, ":");
    const char *number = choice[length] ? choice + length + 1 : NULL;
    for (BackendId id = 0; id < BACKEND_COUNT; id++) {
        if (strncmp(choice, backends[id].name, length) != 0 || backends[id].name[length]) continue;
        return number && id == BACKEND_CPU ? choose_threads(devices, number, error)
                                           : choose(devices, &backends[id], number, error);
    }
    return FAIL(error, ERROR_INPUT,
                "unknown device '%s': use auto, gpu, gpu:N, opencl, opencl:N, cpu or cpu:THREADS",
                text_excerpt(choice).text);
}

bool devices_choose(DeviceList *devices, const char *choice, bool gentle, Error *error) {
    if (!devices_choose_among(devices, BACKENDS, choice, error)) return false;
    for (size_t i = 0; i < devices->count; i++) devices->items[i].gentle = gentle;
    return true;
}

static void use_cpu(DeviceList *devices, bool gentle, const char *reason) {
    error_set(&devices->no_gpu, ERROR_INPUT, "%s", reason);
    devices->is_gpu_expected = true;
    devices->count = backend_list(&BACKENDS[BACKEND_CPU], devices->items, 1, &(Error){0});
    devices->items[0].gentle = gentle;
}

bool devices_keep_for_search(DeviceList *devices, const Search *search, Error *error) {
    const Device first = devices->items[0];
    const size_t chosen = devices->count;
    devices->count = 0;
    for (size_t i = 0; i < chosen; i++) {
        const Device device = devices->items[i];
        if (search_runs_on(search, &device))
            devices->items[devices->count++] = device;
        else
            error_set(skip(devices, &device, false), ERROR_INPUT,
                      "it has no kernels for the %s search", search->name);
    }
    if (devices->count) return true;
    if (!devices->is_automatic) return search_check_device(search, &first, error);
    use_cpu(devices, first.gentle, "no GPU can run this search");
    return true;
}

bool devices_give_up_opencl(DeviceList *devices, const Error *why, const Log *log) {
    // CUDA's cards come first in the list.
    if (!devices->is_automatic || devices->items[0].backend != BACKEND_OPENCL) return false;
    devices_log_skipped(&devices->items[devices->count - 1], why, log);
    use_cpu(devices, devices->items[0].gentle, "no GPU passes its self-test");
    log_line(log, LOG_WARNING, "using the CPU, as %s", devices->no_gpu.message);
    return true;
}

void devices_log_skipped(const Device *device, const Error *why, const Log *log) {
    log_line(log, LOG_WARNING, "%s (%s) is skipped: %s", device->name.text, device->model.text,
             why->message);
}

void devices_log_choice(const DeviceList *devices, const Log *log) {
    for (size_t i = 0; i < devices->skipped_count; i++)
        if (!devices->skipped[i].is_unwanted)
            devices_log_skipped(&devices->skipped[i].device, &devices->skipped[i].why, log);
    if (devices->no_cuda.kind)
        log_line(log, LOG_WARNING,
                 "CUDA, which is faster than OpenCL on NVIDIA's cards, cannot be used: %s",
                 devices->no_cuda.message);
    if (devices->no_gpu.kind)
        log_line(log, devices->is_gpu_expected ? LOG_WARNING : LOG_INFO, "using the CPU, as %s",
                 devices->no_gpu.message);
}

Text devices_text(const DeviceList *devices) {
    const Device *first = &devices->items[0];
    if (devices->count > 1) return text_of("%zu GPUs", devices->count);
    return text_of("%s (%s)", first->name.text, first->model.text);
}
