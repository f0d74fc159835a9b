// `divvy selftest` runs the test that every worker runs when it starts, and prints each result.
#include <stdio.h>

#include "cli/support/settings.h"
#include "worker/selftest.h"

static bool test_search(const Search *search, const Device *device, Error *error) {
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
    for (size_t d = 0; d < devices.count; d++)
        for (size_t s = 0; s < context->searches.count; s++)
            if (!test_search(context->searches.items[s], &devices.items[d], error)) return false;
    return true;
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
