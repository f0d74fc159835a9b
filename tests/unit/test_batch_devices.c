// Tests that `divvy batch compute` skips a card that it cannot use, and leaves every unit to the
// others. The cards are the CPU under other names, and a wrapper refuses to open some of them.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "searches/mersenne/mersenne.h"
#include "tests/unit/coordinator_fixture.h"
#include "worker/offline/compute.h"

// This is the Mersenne search, except that a device of the model "full" cannot be opened.
static Search search;

static Job *open_job(const json_t *spec, Error *error) {
    Job *job = MERSENNE.jobs->open(spec, error);
    if (job) job->search = &search;
    return job;
}

static Scanner *open_unless_full(const Device *device, Error *error) {
    if (!strcmp(device->model.text, "full"))
        return FAIL_NULL(error, ERROR_SYSTEM, "close other programs");
    return MERSENNE.scan->open(device, error);
}

static bool runs_unless_bare(const Device *device) {
    return strcmp(device->model.text, "bare") != 0;
}

// There is a letter in `cards` for each card: g is good, f is full, and b has no kernels.
static bool compute(const char *cards, const FilePairs *pairs, ComputeCounts *counts,
                    Error *error) {
    static SearchJobs jobs;
    static SearchScan scanning;
    search = MERSENNE, jobs = *MERSENNE.jobs, scanning = *MERSENNE.scan;
    search.jobs = &jobs, search.scan = &scanning;
    jobs.open = open_job, scanning.open = open_unless_full, scanning.runs_on = runs_unless_bare;
    DeviceList devices = {.count = strlen(cards)};
    for (size_t i = 0; i < devices.count; i++) {
        devices.items[i] = backend_cpu_device(1);
        devices.items[i].name = text_of("gpu:%zu", i);
        devices.items[i].model = text_of("%s", cards[i] == 'f'   ? "full"
                                               : cards[i] == 'b' ? "bare"
                                                                 : "good");
    }
    const Search *table = &search;
    const WorkerConfig config = {
        .searches = {&table, 1}, .devices = &devices, .log = {.least = LOG_WARNING}};
    return offline_compute(&config, pairs, 60, counts, error);
}

// What came of computing a batch.
typedef struct {
    Error error;
    size_t accepted; // The coordinator accepted this many results.
    char warnings[1024];
} BatchOutcome;

static FilePairs lease_units(Fixture *fixture, const char *folder, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        Lease lease = fixture_take(fixture, i + 1, 1, 1e5);
        OK(unit_file_write(text_of("%s/%u.unit", folder, i).text, &lease, &(Blob){0}, "soon",
                           &error));
        lease_clear(&lease);
    }
    FilePairs pairs = {0};
    OK(file_pairs_find(&pairs, &folder, 1, &error));
    return pairs;
}

static size_t return_results(Fixture *fixture, const FilePairs *pairs) {
    size_t accepted = 0;
    for (const FilePair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (access(pair->result, F_OK) != 0) continue;
        ResultFile file = {0};
        OK(result_file_read(pair->result, &file, &error));
        assert_true(file.is_finished);
        assert_string_equal(file.model.text, "good");
        accepted += !strcmp(fixture_report(fixture, &file.result).text, "accepted");
        result_clear(&file.result);
    }
    return accepted;
}

static BatchOutcome run_batch(const char *cards, unsigned units) {
    Fixture fixture = fixture_open(mersenne_spec("1000003", "k", "1e9:1e9+1e10", false));
    FilePairs pairs = lease_units(&fixture, fixture.folder.text, units);
    BatchOutcome outcome = {0};
    ComputeCounts counts;

    FILE *log = tmpfile();
    const int usual_log = dup(STDERR_FILENO);
    assert_true(log && usual_log >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    if (compute(cards, &pairs, &counts, &outcome.error)) outcome.error.kind = ERROR_NONE;
    dup2(usual_log, STDERR_FILENO);
    close(usual_log);
    assert_true(pread(fileno(log), outcome.warnings, sizeof outcome.warnings - 1, 0) >= 0);
    fclose(log);

    outcome.accepted = return_results(&fixture, &pairs);
    assert_int_equal(counts.finished, outcome.accepted);
    for (size_t i = 0; i < pairs.count; i++)
        unlink(pairs.items[i].unit), unlink(pairs.items[i].result);
    file_pairs_clear(&pairs);
    fixture_close(&fixture);
    return outcome;
}

// One unit starts only one thread, which must then go on to the next card by itself.
TEST(a_full_card_is_skipped_with_a_warning_and_the_good_one_does_every_unit) {
    static const struct {
        const char *cards;
        unsigned units;
    } cases[] = {{"fg", 3}, {"gf", 3}, {"ffg", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const BatchOutcome outcome = run_batch(cases[i].cards, cases[i].units);
        assert_int_equal(outcome.error.kind, ERROR_NONE);
        assert_int_equal(outcome.accepted, cases[i].units);
        for (size_t card = 0; cases[i].cards[card]; card++) {
            const Text warning = text_of("gpu:%zu (full) is skipped: close other programs", card);
            assert_int_equal(strstr(outcome.warnings, warning.text) != NULL,
                             cases[i].cards[card] == 'f');
        }
    }
}

TEST(a_batch_fails_with_the_cause_if_every_card_is_full) {
    for (unsigned units = 1; units <= 2; units++) {
        const BatchOutcome outcome = run_batch("ff", units);
        assert_int_equal(outcome.error.kind, ERROR_SYSTEM);
        assert_string_equal(outcome.error.message, "close other programs");
        assert_int_equal(outcome.accepted, 0);
    }
}

TEST(a_card_without_kernels_leaves_every_unit_to_the_other) {
    const BatchOutcome outcome = run_batch("bg", 4);
    assert_int_equal(outcome.error.kind, ERROR_NONE);
    assert_int_equal(outcome.accepted, 4);
    assert_string_equal(outcome.warnings, "");
}

TEST(a_unit_that_the_card_has_no_kernels_for_is_named_and_left) {
    const BatchOutcome outcome = run_batch("b", 2);
    assert_int_equal(outcome.error.kind, ERROR_NONE);
    assert_int_equal(outcome.accepted, 0);
    assert_non_null(
        strstr(outcome.warnings, "1.unit: gpu:0 has no kernels for the mersenne search"));
}
