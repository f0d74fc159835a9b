// divvy devices: what this machine can scan with.
#include <stdio.h>

#include "cli/command.h"
#include "worker/devices.h"

static void print_devices(const DeviceList *devices) {
    for (const Device *device = devices->items; device < devices->items + devices->count; device++)
        printf("%-8s %s: %s\n", device->name.text, device->model.text, device->details.text);
}

static bool run(Context *context, Error *error) {
    (void)context;
    DeviceList devices;
    if (devices_choose(&devices, "gpu", error))
        print_devices(&devices);
    else
        printf("%-8s %s\n", "gpu", error->message);
    if (!devices_choose(&devices, "cpu", error)) return false;
    print_devices(&devices);
    return true;
}

static const Option OPTIONS[] = {OPTIONS_END};

const Command COMMAND_DEVICES = {
    .name = "devices",
    .usage = "",
    .summary = "List the GPUs and the CPU, under the names that --device takes.",
    .options = OPTIONS,
    .run = run,
};
