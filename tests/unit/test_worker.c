// Tests how the worker copes with faulty devices. The tests make the faults by wrapping the real
// scanner.
#include <math.h>
#include <string.h>

#include "searches/mersenne/mersenne.h"
#include "tests/unit/coordinator_fixture.h"
#include "worker/backoff.h"
#include "worker/device_runner.h"
#include "worker/worker.h"

typedef enum { DROPS_A_HIT, MISCOUNTS, FAILS, MISCOUNTS_AT_TIMES } Fault;

// This is the Mersenne search, with a scanner that goes wrong in one kernel or at one exponent.
static struct {
    Search search;
    SearchJobs jobs;
    SearchScan scan;
    Fault fault;
    const char *kernel;
    uint64_t exponent;
    unsigned scans;
    const char *full_device; // The device of this name cannot be opened.
    const char *bare_device; // The device of this name has no kernels for the search.
    bool
        is_chosen_through_opencl; // The first device is an OpenCL one, named twin, that auto chose.
} faulty;

static Job *open_faulty(const json_t *spec, Error *error) {
    Job *job = MERSENNE.jobs->open(spec, error);
    if (job) job->search = &faulty.search;
    return job;
}

static Scanner *open_unless_full(const Device *device, Error *error) {
    if (faulty.full_device && !strcmp(device->name.text, faulty.full_device))
        return FAIL_NULL(error, ERROR_SYSTEM, "the card is full");
    return MERSENNE.scan->open(device, error);
}

static bool runs_unless_bare(const Device *device) {
    return !faulty.bare_device || strcmp(device->name.text, faulty.bare_device) != 0;
}

static ScanStatus scan_faultily(Scanner *scanner, const Job *job, Span span,
                                const ScanOptions *options, Tally *tally, Error *error) {
    ScanStatus status = MERSENNE.scan->scan(scanner, job, span, options, tally, error);
    bool in_kernel = faulty.kernel && options->kernel && !strcmp(faulty.kernel, options->kernel);
    if (!in_kernel && span.begin.row != faulty.exponent) return status;
    if (faulty.fault == MISCOUNTS) tally->canary--;
    if (faulty.fault == MISCOUNTS_AT_TIMES) tally->canary -= faulty.scans++ % 2;
    if (faulty.fault == DROPS_A_HIT) tally->hits.count /= 2;
    if (faulty.fault != FAILS) return status;
    error_set(error, ERROR_SYSTEM, "an illegal memory access");
    return SCAN_FAILED;
}

// Runs a worker until it ends by itself, and returns why it did.
static Error work(Fixture *fixture, size_t device_count, Fault fault, const char *kernel,
                  uint64_t exponent) {
    faulty.search = MERSENNE, faulty.jobs = *MERSENNE.jobs, faulty.scan = *MERSENNE.scan;
    faulty.search.jobs = &faulty.jobs, faulty.search.scan = &faulty.scan;
    faulty.jobs.open = open_faulty, faulty.scan.scan = scan_faultily;
    faulty.scan.open = open_unless_full, faulty.scan.runs_on = runs_unless_bare;
    faulty.fault = fault, faulty.kernel = kernel, faulty.exponent = exponent;
    const Search *search = &faulty.search;
    DeviceList devices = {.items = {test_device(), test_device()}, .count = device_count};
    devices.items[1].name = text_of("twin");
    if (faulty.is_chosen_through_opencl)
        devices.is_automatic = true,
        devices.items[0] = (Device){.backend = BACKEND_OPENCL, .name = {"twin"}};
    WorkerConfig config = {.link = coordinator_link(fixture->coordinator),
                           .searches = {&search, 1},
                           .devices = &devices,
                           .identity = fixture_worker(1, 1, 0).request.identity,
                           .exit_when_idle = true,
                           .log = {.least = LOG_NOTHING}};
    Error error = {0};
    Worker *worker = worker_start(&config, &error);
    if (worker) {
        for (size_t i = 0; faulty.full_device && i < devices.count; i++)
            assert_string_not_equal(devices.items[i].name.text, faulty.full_device);
        assert_true(worker_wait(worker, 120));
        if (worker_stop(worker, &error)) error.kind = ERROR_NONE;
    }
    return error;
}

static Fixture open_fixture(void) {
    return fixture_open(mersenne_spec("1000003", "k", "1e9:1e9+2e6", false));
}

static void assert_nothing_counts(Fixture *fixture) {
    assert_string_equal(fixture_status(fixture, "canary").text, "0");
    assert_string_equal(fixture_status(fixture, "units_leased").text, "0");
    fixture_close(fixture);
}

TEST(two_sound_devices_share_a_job) {
    // This makes 6 units or more.
    Fixture fixture = fixture_open(mersenne_spec("1e6:1.3e6", "k", "1:500", false));
    assert_int_equal(work(&fixture, 2, FAILS, NULL, 0).kind, ERROR_NONE);
    assert_string_equal(fixture_status(&fixture, "complete").text, "true");
    json_t *reply;
    OK(reply = fixture_post(&fixture, "/v1/workers", NULL, &error));
    json_t *workers = json_object_get(reply, "workers");
    assert_int_equal(json_array_size(workers), 2);
    json_int_t units = 0;
    for (size_t i = 0; i < 2; i++)
        units += json_integer_value(json_object_get(json_array_get(workers, i), "units_done"));
    assert_string_equal(fixture_status(&fixture, "units_done").text, text_of("%lld", units).text);
    json_decref(reply);
    fixture_close(&fixture);
}

TEST(a_device_that_cannot_be_opened_leaves_the_job_to_the_other) {
    const Text names[] = {{"twin"}, test_device().name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Fixture fixture = open_fixture();
        faulty.full_device = names[i].text;
        if (i) assert_string_equal(work(&fixture, 1, FAILS, NULL, 0).message, "the card is full");
        assert_int_equal(work(&fixture, 2, FAILS, NULL, 0).kind, ERROR_NONE);
        faulty.full_device = NULL;
        assert_string_equal(fixture_status(&fixture, "complete").text, "true");
        fixture_close(&fixture);
    }
}

TEST(the_cpu_stands_in_for_an_opencl_card_that_auto_chose_and_that_fails) {
    Fixture fixture = open_fixture();
    faulty.full_device = "twin", faulty.is_chosen_through_opencl = true;
    assert_int_equal(work(&fixture, 1, FAILS, NULL, 0).kind, ERROR_NONE);
    assert_string_equal(fixture_status(&fixture, "complete").text, "true");
    faulty.full_device = NULL, faulty.is_chosen_through_opencl = false;
    fixture_close(&fixture);
}

TEST(a_device_takes_no_units_of_a_search_that_it_has_no_kernels_for) {
    Fixture fixture = open_fixture();
    const Text name = test_device().name;
    faulty.bare_device = name.text;
    assert_int_equal(work(&fixture, 1, FAILS, NULL, 0).kind, ERROR_NONE);
    assert_string_equal(fixture_status(&fixture, "canary").text, "0");
    assert_int_equal(work(&fixture, 2, FAILS, NULL, 0).kind, ERROR_NONE);
    assert_string_equal(fixture_status(&fixture, "complete").text, "true");
    faulty.bare_device = NULL;
    fixture_close(&fixture);
}

TEST(a_faulty_kernel_fails_the_self_test_by_name_and_takes_no_work) {
    for (Fault fault = DROPS_A_HIT; fault <= MISCOUNTS_AT_TIMES; fault++) {
        const char *kernel = fault % 2 ? "fp64" : "int";
        Fixture fixture = open_fixture();
        Error error = work(&fixture, 1, fault, kernel, 0);
        if (!strstr(error.message, text_of("self-test of the %s kernel", kernel).text))
            fail_msg("fault %d gave the error: %s", (int)fault, error.message);
        assert_nothing_counts(&fixture);
    }
}

TEST(a_device_that_fails_mid_unit_gives_it_back) {
    Fixture fixture = open_fixture();
    assert_non_null(
        strstr(work(&fixture, 1, FAILS, NULL, 1000003).message, "illegal memory access"));
    assert_string_equal(fixture_status(&fixture, "units_rejected").text, "0");
    for (int again = 0; again < 2; again++) work(&fixture, 1, FAILS, NULL, 1000003);
    assert_non_null(strstr(work(&fixture, 1, FAILS, NULL, 0).message, "quarantined"));
    assert_nothing_counts(&fixture);
}

TEST(a_device_that_keeps_being_rejected_stops) {
    Fixture fixture = open_fixture();
    assert_non_null(strstr(work(&fixture, 1, DROPS_A_HIT, NULL, 1000003).message, "were rejected"));
    assert_string_equal(fixture_status(&fixture, "units_rejected").text, "3");
    assert_nothing_counts(&fixture);
}

TEST(retries_back_off_with_jitter_and_no_sooner_than_asked) {
    Random random = random_seeded(1);
    const Log quiet = {.least = LOG_NOTHING};
    for (unsigned failures = 0; failures < 100; failures += 1 + failures / 8) {
        double least = HUGE_VAL, most = 0, ceiling = fmin(ldexp(0.25, (int)failures), 30);
        for (int worker = 0; worker < 200; worker++) {
            double delay = backoff_after_failure(&(Error){0}, failures, &random, &quiet);
            least = fmin(least, delay), most = fmax(most, delay);
        }
        assert_true(least >= ceiling / 2 && most <= ceiling && most - least > 0.4 * ceiling);
        assert_true(
            backoff_after_failure(&(Error){.retry_seconds = 60}, failures, &random, &quiet) > 60);
    }
}

TEST(too_many_hits_for_one_result_give_a_whole_prefix) {
    const Search *search = &MERSENNE;
    Device device = test_device();
    Job *job = mersenne_job("1000003", "k", "1e9:1e9+2e6");
    Lease lease = {.spec = job->spec, .span = job->line, .tags.width = TAG_SLOT_BITS};
    for (unsigned slot = 0; slot < TAG_SLOTS; slot++) lease.tags.slots[slot] = slot;
    DeviceRunner runner;
    Result result;
    OK(device_runner_open(&runner, &device, (SearchTable){&search, 1}, NULL, &error));
    OK(device_runner_scan(&runner, job, &lease, NULL, (ScanWatcher){0}, &result, &error));
    assert_in_range(result.tally.hits.count, RESULT_MAX_HITS / 4, RESULT_MAX_HITS);
    Result expected = fixture_scan(&lease, result.reached);
    assert_tallies_equal(&result.tally, &expected.tally);
    result_clear(&result);
    result_clear(&expected);
    device_runner_close(&runner);
    job_close(job);
}
