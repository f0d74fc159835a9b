// `divvy devices` lists the devices that this machine can scan with, the kernels that each uses,
// and which of them --device auto takes.
#include <stdio.h>

#include "cli/command.h"
#include "common/base/disk_cache.h"
#include "worker/devices.h"

// A device that cannot be opened is still listed, with the reason.
static void print_choices(const Search *search, const Device *device) {
    if (!search_runs_on(search, device)) {
        printf("  %-17s not on this device\n", search->name);
        return;
    }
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

static void print_device(const Context *context, const Device *device) {
    printf("%-8s %s: %s\n", device->name.text, device->model.text, device->details.text);
    for (size_t i = 0; i < context->searches.count; i++)
        print_choices(context->searches.items[i], device);
}

static void print_backend(const Context *context, const DeviceList *chosen, BackendId backend) {
    Device any;
    Error why;
    if (!backend_list(&BACKENDS[backend], &any, 1, &why))
        printf("%-8s %s\n", BACKENDS[backend].name, why.message);
    else if (backend == BACKEND_CPU)
        return print_device(context, &any);
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->items[i].backend == backend) print_device(context, &chosen->items[i]);
    for (size_t i = 0; i < chosen->skipped_count; i++) {
        const SkippedDevice *each = &chosen->skipped[i];
        if (each->device.backend == backend)
            printf("%-8s %s: %s\n  %s: %s\n", each->device.name.text, each->device.model.text,
                   each->device.details.text,
                   each->is_unwanted ? "used only if --device names it" : "cannot be used",
                   each->why.message);
    }
}

static void print_choice(const DeviceList *chosen) {
    printf("--device auto takes");
    for (size_t i = 0; i < chosen->count; i++)
        printf("%s %s", i ? "," : "", chosen->items[i].name.text);
    puts(chosen->no_gpu.kind ? ", as no GPU can be used."
                             : ": each card once, through CUDA where that works and else OpenCL.");
}

static bool run(Context *context, Error *error) {
    if (arguments_has(&context->arguments, "retime")) disk_cache_clear();
    DeviceList chosen;
    const bool has_chosen = devices_choose(&chosen, "auto", false, error);
    for (BackendId id = BACKEND_CPU + 1; id < BACKEND_COUNT; id++)
        print_backend(context, &chosen, id);
    print_backend(context, &chosen, BACKEND_CPU);
    if (has_chosen)
        print_choice(&chosen);
    else
        puts("--device auto takes nothing while a card is busy or full.");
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
