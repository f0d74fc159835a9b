// Tests the reading of a GPU's temperature, against the stand-in library of tests/faults/nvml.c.
#include <dlfcn.h>
#include <libgen.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "kernels/backends.h"
#include "tests/unit/support.h"
#include "worker/device_runner.h"
#include "worker/temperature.h"

static void load_stand_in(char *cards) {
    Path program = {""}, library;
    assert_true(readlink("/proc/self/exe", program.text, sizeof program.text - 1) > 0);
    OK(path_format(&library, &error, "%s/../nvml/libnvidia-ml.so.1", dirname(program.text)));
    assert_non_null(dlopen(library.text, RTLD_NOW));
    assert_non_null(mkdtemp(cards));
    setenv("FAULTS", cards, true);
}

static Device card_at(const char *cards, const char *bus_id, const char *reading) {
    if (reading) OK(file_write(text_of("%s/%s", cards, bus_id).text, reading, FILE_SHARED, &error));
    return (Device){.backend = BACKEND_CUDA,
                    .name = {"gpu:0"},
                    .vendor = VENDOR_NVIDIA,
                    .bus_id = text_of("%s", bus_id)};
}

TEST(each_card_is_found_by_its_address_and_read_afresh) {
    char cards[] = "/tmp/divvy-cards-XXXXXX";
    load_stand_in(cards);
    Device cool = card_at(cards, "0000:3B:00.0", "41"), hot = card_at(cards, "0001:AF:00.0", "88");
    Thermometer *first, *second;
    OK(first = thermometer_open(&cool, &error));
    OK(second = thermometer_open(&hot, &error));
    unsigned celsius;
    assert_true(thermometer_read(first, &celsius) && celsius == 41);
    thermometer_close(first);
    assert_true(thermometer_read(second, &celsius) && celsius == 88);
    card_at(cards, hot.bus_id.text, "70");
    assert_true(thermometer_read(second, &celsius) && celsius == 70);
    card_at(cards, hot.bus_id.text, "no sensor");
    assert_false(thermometer_read(second, &celsius));
    thermometer_close(second);

    Error why;
    Device absent = card_at(cards, "0000:01:00.0", NULL), cpu = backend_cpu_device(2);
    assert_null(thermometer_open(&absent, &why));
    assert_non_null(strstr(why.message, "no card at 0000:01:00.0"));
    assert_null(thermometer_open(&cpu, &why));
    assert_string_equal(why.message, "divvy cannot read the temperature of cpu:2");
    assert_false(thermometer_read(NULL, &celsius));
    file_remove_matching(cards, "*");
    rmdir(cards);
}

typedef struct {
    DeviceRunner runner;
    Job *job;
    Flag cancel, is_done;
    bool is_whole;
} HotScan;

static void *scan_hot_card(void *argument) {
    HotScan *self = argument;
    const Lease lease = {.spec = self->job->spec, .span = self->job->line, .tags.width = 64};
    Result result;
    Error error;
    self->is_whole = device_runner_scan(&self->runner, self->job, &lease, &self->cancel,
                                        (ScanWatcher){0}, &result, &error) &&
                     point_equal(result.reached, lease.span.end);
    result_clear(&result);
    flag_set(&self->is_done, true);
    return NULL;
}

TEST(a_hot_card_scans_nothing_until_it_has_cooled_or_is_stopped) {
    char cards[] = "/tmp/divvy-cards-XXXXXX";
    load_stand_in(cards);
    const Log quiet = {.least = LOG_NOTHING};
    Device device = backend_cpu_device(1);
    device.bus_id = card_at(cards, "0000:3B:00.0", "81").bus_id;
    device.vendor = VENDOR_NVIDIA;
    HotScan hot = {.job = mersenne_job("1000003", "k", "1e9:1e9+1e4")};
    OK(device_runner_open(&hot.runner, &device, (SearchTable){&hot.job->search, 1}, NULL, &error));
    hot.runner.cooling = cooling_open(&device, 80, &quiet);

    static const char *const next_readings[] = {"80", "no sensor", "81"};
    for (size_t i = 0; i < COUNT_OF(next_readings); i++) {
        const bool stays_hot = i == 2;
        card_at(cards, device.bus_id.text, "81");
        flag_set(&hot.is_done, false);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, scan_hot_card, &hot), 0);
        clock_sleep(0.25);
        assert_false(flag_is_raised(&hot.is_done));
        card_at(cards, device.bus_id.text, next_readings[i]);
        flag_set(&hot.cancel, stays_hot);
        pthread_join(thread, NULL);
        assert_int_equal(hot.is_whole, !stays_hot);
    }
    device_runner_close(&hot.runner);
    job_close(hot.job);
    file_remove_matching(cards, "*");
    rmdir(cards);
}
