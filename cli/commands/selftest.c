// `divvy selftest` runs the test that every worker runs when it starts, and prints each result.
#include <stdio.h>

#include "cli/support/settings.h"
#include "worker/selftest.h"

static bool test_search(const Search *search, const Device *device, Error *error) {
    if (!search_runs_on(search, device)) {
        printf("%s, %s: not on this device\n", device->name.text, search->name);
        return true;
    }
    Scanner *scanner = search->scan->open(device, error);
    if (!scanner) return false;
    bool ok = true;
    for (const char *const *kernel = search->scan->kernels; ok && *kernel; kernel++) {
        unsigned jobs;
        ok = selftest_run(search, scanner, device, *kernel, &jobs, error);
        if (ok)
            printf("%s, %s, %s kernel: %s\n", device->name.text, search->name, *kernel,
                   jobs ? text_of("passed %u jobs", jobs).text : "not on this device");
    }
    search->scan->close(scanner);
    return ok;
}

static bool run(Context *context, Error *error) {
    DeviceList devices;
    if (!settings_devices(context, &devices, error)) return false;
    devices_log_choice(&devices, &(Log){.least = LOG_WARNING});
    size_t failures = 0;
    for (const Device *device = devices.items; device < devices.items + devices.count; device++) {
        bool ok = true;
        for (size_t s = 0; ok && s < context->searches.count; s++)
            ok = test_search(context->searches.items[s], device, error);
        if (!ok && devices.count == 1) return false;
        if (!ok) printf("%s: %s\n", device->name.text, error->message);
        failures += !ok;
    }
    return !failures ||
           FAIL(error, ERROR_SYSTEM, "%zu of %zu GPUs failed", failures, devices.count);
}

static const Option OPTIONS[] = {OPTION_DEVICE, OPTIONS_END};

const Command COMMAND_SELFTEST = {
    .name = "selftest",
    .usage = "[--device D]",
    .summary = "Test every kernel against known factors and against GMP.",
    .example = "--device cpu",
    .options = OPTIONS,
    .run = run,
};
