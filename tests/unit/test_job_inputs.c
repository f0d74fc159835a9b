// Tests that a job's large input is loaded outside the ledger's lock.
#include "searches/table.h"
#include "server/rules/job_inputs.h"
#include "tests/unit/coordinator_fixture.h"

// Adds a job with an input of several pages, which `count` makes unlike any other.
static void add_matrices(Fixture *fixture, int count) {
    json_t *sample = json_pack("{s:s, s:i, s:i, s:i, s:i}", "search", "determinant", "count", count,
                               "order", 30, "rank", 30, "bits", 20);
    Job *job;
    OK(job = job_open(searches_all(), sample, &error));
    assert_true(blob_page_count(&job->input) > 1);
    Blob input = job->input;
    blob_name(&input);
    for (size_t i = 0; i < blob_page_count(&input); i++)
        fixture_order(fixture, "/v1/blobs", blob_page_write(blob_page(&input, i)));
    fixture_order(fixture, "/v1/jobs",
                  json_pack("{s:s, s:s}", "search", "determinant", "input", input.hash.text));
    job_close(job);
    json_decref(sample);
}

static bool open_jobs(Fixture *fixture, int64_t first, int64_t last, Error *error) {
    ledger_begin(fixture->coordinator->ledger, fixture->now);
    for (int64_t id = first; id <= last; id++) job_close(coordinator_job(fixture->coordinator, id));
    return ledger_end(fixture->coordinator->ledger, error);
}

// The test holds the lock during each load, so a load that took the lock would never end.
TEST(a_call_gets_more_large_inputs_than_the_cache_holds_without_the_lock) {
    enum { JOBS = JOB_CACHE_SIZE + 2 };
    Fixture fixture = fixture_open(mersenne_spec("67", "bits", "1:20", false));
    for (int i = 0; i < JOBS; i++) add_matrices(&fixture, 160 + i);
    fixture_restart(&fixture);
    Coordinator *coordinator = fixture.coordinator;

    CallInputs inputs;
    job_inputs_begin(coordinator, &inputs);
    int loads = 0;
    for (Error lack; loads <= JOBS && !open_jobs(&fixture, 1, JOBS + 1, &lack); loads++) {
        ledger_begin(coordinator->ledger, fixture.now);
        OK(job_inputs_load_wanted(coordinator, &inputs, &error));
        OK(ledger_end(coordinator->ledger, &error));
    }
    job_inputs_end(coordinator, &inputs);
    assert_int_equal(loads, JOBS);
    fixture_close(&fixture);
}
