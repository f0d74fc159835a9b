// Tests that a volunteer can neither take work from others nor waste the coordinator's time.
#include <string.h>

#include "common/math/primes.h"
#include "searches/table.h"
#include "server/ledger/query.h"
#include "tests/unit/volunteer_fixture.h"

TEST(a_late_result_never_costs_the_new_holder_its_work) {
    for (int covers_it = 0; covers_it < 2; covers_it++) {
        Fixture fixture = open_with(40, "eve");
        int64_t eve = fixture.account;
        Lease late = fixture_take(&fixture, 1, 1, covers_it ? 2 * UNIT : 1);
        fixture_wait(&fixture, 2 * FIXTURE_LEASE_SECONDS);
        int64_t ann = fixture.account = fixture_volunteer(&fixture, "ann");
        Lease held = fixture_take(&fixture, 2, 1, UNIT);
        fixture.account = eve;
        assert_string_equal(finish(&fixture, late).text, "superseded");
        fixture.account = ann;
        assert_true(fixture_heartbeat(&fixture, &held));
        assert_string_equal(finish(&fixture, held).text, "accepted");
        fixture_close(&fixture);
    }
}

TEST(a_volunteer_that_keeps_giving_work_back_cannot_keep_it_from_another) {
    Fixture fixture = open_with(3, "eve");
    const int64_t eve = fixture.account, ann = fixture_volunteer(&fixture, "ann");
    int turns = 0;
    for (; turns < 20 && !strcmp(fixture_status(&fixture, "complete").text, "false"); turns++) {
        fixture.account = eve;
        TestWorker greedy =
            fixture_worker(1, (uint64_t)turns, 1e30); // A new session drops the last.
        Lease lease;
        if (fixture_lease(&fixture, &greedy, &lease)) lease_clear(&lease);
        fixture.account = ann;
        work_until_idle(&fixture, 2, UNIT);
        fixture_wait(&fixture, 5);
    }
    assert_int_equal(turns, 4);

    // With no one waiting, she gets work as before.
    fixture_wait(&fixture, 15);
    fixture.account = eve;
    assert_int_equal(work_until_idle(&fixture, 1, 2 * UNIT), 3);
    fixture_close(&fixture);
}

TEST(made_up_identities_can_neither_undo_nor_park_anything) {
    Fixture fixture = open_with(4, "ann");
    do_units(&fixture, 1, 2, UNIT);
    Text work_done = fixture_status(&fixture, "work_done");
    fixture.account = fixture_volunteer(&fixture, "eve");
    for (uint64_t worker = 10; worker < 19; worker++)
        break_down(&fixture, fixture_take(&fixture, worker, 1, 1));
    assert_status(&fixture, "work_done", work_done.text);
    do_units(&fixture, 20, 2, 2 * UNIT);
    for (uint64_t worker = 30; worker < 39; worker++)
        break_down(&fixture, fixture_take(&fixture, worker, 1, 1));
    assert_status(&fixture, "units_parked", "0");
    assert_status(&fixture, "units_reopened", "0");
    fixture_close(&fixture);
}

static int verified;

static bool count_and_verify(const Job *job, const Tags *tags, Hit hit, FindingList *findings,
                             Error *error) {
    verified++;
    return search_find(searches_all(), "trimod", error)
        ->ringers->verify(job, tags, hit, findings, error);
}

TEST(a_made_up_result_is_rejected_after_a_few_of_its_hits) {
    Job *job = trimod_job("10^^10", 1000000, 2000000, "23");
    Search watched = *job->search;
    SearchRingers ringers = *watched.ringers;
    ringers.verify = count_and_verify, watched.ringers = &ringers, job->search = &watched;
    Challenge challenge = challenge_begin(0);
    Tally tally = {0};
    for (uint64_t p = 1000000; p < 1005000; p++)
        OK(hits_add(&tally.hits, (Hit){{p, 0}, 1}, &error));
    Judgement judgement;
    OK(judge_tally(job, job->line, &challenge, &tally, &judgement, &error));
    assert_int_equal(judgement.fault.kind, ERROR_INPUT);
    assert_in_range(verified, 1, 20);
    judgement_clear(&judgement), tally_clear(&tally), job_close(job);
}

TEST(a_quarantined_volunteers_results_are_not_even_judged) {
    Fixture fixture = open_with(40, "eve");
    Lease leases[6];
    for (uint64_t i = 0; i < COUNT_OF(leases); i++) leases[i] = fixture_take(&fixture, i, 1, UNIT);
    for (size_t i = 0; i < COUNT_OF(leases); i++)
        assert_string_equal(botch(&fixture, leases[i]).text, i < 4 ? "rejected" : "unproven");
    fixture_close(&fixture);
}

static json_t *fibonacci_primes_spec(const char *indices) {
    return json_pack("{s:s, s:s}", "search", "fibonacci-primes", "indices", indices);
}

TEST(a_made_up_verdict_is_checked_however_short_the_result_and_large_the_index) {
    Fixture fixture = fixture_open(fibonacci_primes_spec("10004:11000"));
    fixture.account = fixture_volunteer(&fixture, "eve");
    Job *job;
    for (uint64_t turn = 0; turn < 5; turn++) {
        Lease lease = fixture_take(&fixture, turn, 1, 1);
        OK(job = job_open(searches_all(), lease.spec, &error));
        // The first prime index is 10007, so the first result has nothing in it to check.
        Hit made_up = {{10007, 1}, turn};
        Result result = {
            lease.key, {turn ? 10008 : 10007, 0}, .tally.hits = {&made_up, turn > 0, 1}};
        result.tally.canary = true_canary(job, (Span){lease.span.begin, result.reached});
        assert_string_equal(fixture_report(&fixture, &result).text, turn ? "rejected" : "unproven");
        lease_clear(&lease), job_close(job);
    }
    assert_int_equal(refusal(&fixture, 9).kind, ERROR_FORBIDDEN);
    assert_status(&fixture, "units_done", "0");
    fixture_close(&fixture);
}

TEST(a_late_result_that_cannot_count_is_not_reviewed) {
    Fixture fixture = fixture_open(fibonacci_primes_spec("1500:1600"));
    fixture.account = fixture_volunteer(&fixture, "eve");
    Lease ended = fixture_take(&fixture, 1, 1, 1);
    assert_string_equal(finish(&fixture, fixture_take(&fixture, 1, 2, 1)).text, "accepted");
    assert_string_equal(botch(&fixture, ended).text, "superseded"); // A review would reject it.
    fixture_close(&fixture);
}

TEST(a_slow_volunteer_keeps_a_lease_that_could_not_be_cut_to_its_speed) {
    Fixture fixture = fixture_open(fibonacci_primes_spec("30000:30400"));
    fixture.account = fixture_volunteer(&fixture, "slow");
    Lease lease = fixture_take(&fixture, 1, 1, 0);
    Job *job;
    OK(job = job_open(searches_all(), lease.spec, &error));
    const double seconds_on_a_core = job_work(job, lease.span) / job->search->first_work / 10;
    int held = 0;
    for (; fixture_heartbeat(&fixture, &lease); held += 50) fixture_wait(&fixture, 50);
    assert_true(held > 20 + 2 * FIXTURE_LEASE_SECONDS);
    assert_true(held >= 100 * seconds_on_a_core && held <= 100 * seconds_on_a_core + 200);
    lease_clear(&lease), job_close(job);
    fixture_close(&fixture);
}

// The work of a request is counted in the steps of SQLite's virtual machine.
static int count_step(void *steps) {
    return ++*(int *)steps, 0;
}

TEST(finished_jobs_that_wait_for_second_runs_add_nothing_to_the_cost_of_a_lease) {
    Fixture fixture = open_with(1, "ann");
    int steps[2] = {0, 0};
    uint64_t p = P;
    for (int job = 1; job <= 41; job++) {
        if (job > 1)
            fixture_order(&fixture, "/v1/jobs",
                          mersenne_spec(number_text(p = prime_first(p + 1, UINT64_MAX)).text, "k",
                                        "1e10:1e10+30000", false));
        sqlite3 *database = coordinator_ledger(fixture.coordinator)->database;
        if (job == 2 || job == 41)
            sqlite3_progress_handler(database, 1, count_step, &steps[job > 2]);
        Lease lease = fixture_take(&fixture, 1, 1, 2 * UNIT);
        sqlite3_progress_handler(database, 0, NULL, NULL);
        run_sql(&fixture, "UPDATE standings SET sampled = 0");
        finish(&fixture, lease);
    }
    assert_int_equal(run_sql(&fixture, "SELECT count(*) FROM jobs WHERE checks_waiting"), 41);
    assert_in_range(steps[1], 1, steps[0] + 20);
    fixture.account = fixture_volunteer(&fixture, "bob");
    assert_int_equal(work_until_idle(&fixture, 2, 2 * UNIT), 41);
    fixture_close(&fixture);
}
