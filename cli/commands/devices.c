// `divvy devices` lists the devices that this machine can scan with, and the kernels that each
// uses.
#include <stdio.h>

#include "cli/command.h"
#include "common/base/disk_cache.h"
#include "worker/devices.h"

// A device that cannot be opened is still listed, with the reason.
static void print_choices(const Search *search, const Device *device) {
    if (!search->scan->choices) return;
    Error error;
    Scanner *scanner = search->scan->open(device, &error);
    json_t *choices = scanner ? search->scan->choices(scanner) : NULL;
    printf("  %-17s %s\n", search->name,
           choices   ? json_string_value(choices)
           : scanner ? "out of memory"
                     : error.message);
    fflush(stdout);
    json_decref(choices);
    if (scanner) search->scan->close(scanner);
}

static void print_devices(const Context *context, const DeviceList *devices) {
    for (const Device *device = devices->items; device < devices->items + devices->count;
         device++) {
        printf("%-8s %s: %s\n", device->name.text, device->model.text, device->details.text);
        for (size_t i = 0; i < context->searches.count; i++)
            print_choices(context->searches.items[i], device);
    }
    for (size_t i = 0; i < devices->skipped_count; i++) {
        const Device *device = &devices->skipped[i].device;
        printf("%-8s %s: %s\n  cannot be used: %s\n", device->name.text, device->model.text,
               device->details.text, devices->skipped[i].why.message);
    }
}

static bool run(Context *context, Error *error) {
    if (arguments_has(&context->arguments, "retime")) disk_cache_clear();
    DeviceList devices;
    if (devices_choose(&devices, "gpu", false, error) || devices.skipped_count)
        print_devices(context, &devices);
    else
        printf("%-8s %s\n", "gpu", error->message);
    if (!devices_choose(&devices, "cpu", false, error)) return false;
    print_devices(context, &devices);
    return true;
}

static const Option OPTIONS[] = {
    {"retime", NULL, "forget the kernels' timings, and take them again"},
    OPTIONS_END,
};

const Command COMMAND_DEVICES = {
    .name = "devices",
    .usage = "[--retime]",
    .summary = "List the GPUs and the CPU, with the kernels that they use.",
    .example = "--retime",
    .options = OPTIONS,
    .run = run,
};
