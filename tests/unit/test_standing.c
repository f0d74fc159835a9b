// What one volunteer can and cannot do to a job, and to other people's work.
#include <math.h>
#include <string.h>

#include "common/math/primes.h"
#include "searches/table.h"
#include "server/ledger/query.h"
#include "server/ledger/standings.h"
#include "tests/unit/misbehaviour.h"

enum { UNIT = 30000 };
static const uint64_t P = 7027303;

// A job of about this many units, and a volunteer who is calling.
static Fixture open_with(int units, const char *name) {
    Fixture fixture = fixture_open(
        mersenne_spec("7027303", "k", text_of("1e10:1e10+%d", units * UNIT).text, false));
    fixture.account = fixture_volunteer(&fixture, name);
    return fixture;
}

static void do_units(Fixture *fixture, uint64_t worker, int count, double work) {
    while (count--)
        assert_string_equal(finish(fixture, fixture_take(fixture, worker, 1, work)).text,
                            "accepted");
}

// Runs a statement on the coordinator's own connection, and returns its first value. The tests use
// it to see what the ledger stores, and to pass over hundreds of units of honest work.
static int64_t run_sql(Fixture *fixture, const char *sql) {
    Ledger *ledger = coordinator_ledger(fixture->coordinator);
    ledger_begin(ledger, fixture->now);
    int64_t value = query_integer(ledger, sql, VALUES(NO_VALUES));
    OK(ledger_end(ledger, &error));
    return value;
}

// Does one unit, as the last of the 500 that make a mark.
static void reach_a_mark(Fixture *fixture) {
    run_sql(fixture, "UPDATE standings SET clean = 499.5 * full_unit");
    do_units(fixture, 1, 1, UNIT);
}

static bool is_a_ringer(Fixture *fixture, const Lease *lease, Hit hit) {
    Ledger *ledger = coordinator_ledger(fixture->coordinator);
    LeaseRecord record;
    ledger_begin(ledger, fixture->now);
    assert_true(ledger_lease_find(ledger, &lease->key, &record));
    OK(ledger_end(ledger, &error));
    bool is = hits_contain(&record.challenge.ringers, hit);
    challenge_clear(&record.challenge);
    return is;
}

// Reports only the ringers, as a worker could that had read the ledger.
static Text report_ringers(Fixture *fixture, Lease lease) {
    Result result = fixture_scan(&lease, lease.span.end);
    HitList *hits = &result.tally.hits;
    size_t kept = 0;
    for (size_t i = 0; i < hits->count; i++)
        if (is_a_ringer(fixture, &lease, hits->items[i])) hits->items[kept++] = hits->items[i];
    hits->count = kept;
    Text outcome = fixture_report(fixture, &result);
    result_clear(&result);
    lease_clear(&lease);
    return outcome;
}

TEST(cheap_successes_and_new_identities_do_not_erase_wrong_results) {
    Fixture fixture = open_with(40, "eve");
    do_units(&fixture, 1, 8, UNIT);
    for (uint64_t worker = 2; worker < 6; worker++) {
        do_units(&fixture, worker, 3, 1);
        assert_string_equal(botch(&fixture, fixture_take(&fixture, worker, 1, UNIT)).text,
                            "rejected");
    }
    assert_non_null(strstr(refusal(&fixture, 9).message, "4 of its results were wrong"));
    // Only the tiny units stand, since the coordinator searched those itself.
    assert_status(&fixture, "units_reopened", "8");
    assert_status(&fixture, "units_done", "12");
    assert_int_equal(run_sql(&fixture, "SELECT total(length(hits)) FROM leases WHERE failed"), 0);
    fixture_close(&fixture);
}

TEST(tiny_units_use_up_no_second_runs_and_earn_only_their_size) {
    Fixture fixture = open_with(40, "eve");
    do_units(&fixture, 1, 20, 1);
    assert_true(status_number(&fixture, "work_done") <= 20 + 4620); // One unit has the row's cost.
    do_units(&fixture, 1, 7, UNIT);
    assert_status(&fixture, "checks_waiting", "5");
    do_units(&fixture, 1, 1, 4 * UNIT);
    assert_status(&fixture, "checks_waiting", "6");
    fixture_close(&fixture);
}

TEST(one_wrong_result_has_past_and_future_work_run_again_until_it_lapses) {
    Fixture fixture = open_with(40, "ann");
    do_units(&fixture, 1, 9, UNIT);
    assert_status(&fixture, "checks_waiting", "5");
    botch(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    assert_status(&fixture, "checks_waiting", "9");
    fixture_restart(&fixture);
    do_units(&fixture, 1, 2, UNIT);
    assert_status(&fixture, "checks_waiting", "11");
    reach_a_mark(&fixture);
    assert_status(&fixture, "checks_waiting", "12");
    do_units(&fixture, 1, 2, UNIT);
    assert_status(&fixture, "checks_waiting", "12");
    assert_status(&fixture, "units_reopened", "0");
    fixture_close(&fixture);
}

TEST(a_suspect_confirms_no_one) {
    Fixture fixture = open_with(2, "eve");
    int64_t eve = fixture.account;
    botch(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    fixture.account = fixture_volunteer(&fixture, "ann");
    work_until_idle(&fixture, 2, UNIT);
    fixture.account = eve;
    assert_int_equal(work_until_idle(&fixture, 1, UNIT), 0);
    fixture_order(&fixture, "/v1/pardons", json_pack("{s:s}", "name", "eve"));
    assert_int_equal(work_until_idle(&fixture, 1, 2 * UNIT), 2);
    fixture_close(&fixture);
}

TEST(a_quarantine_reopens_only_what_is_neither_confirmed_nor_shown_to_be_sound) {
    Fixture fixture = open_with(60, "ann");
    int64_t ann = fixture.account;
    do_units(&fixture, 1, 6, UNIT);
    Lease kept_back = fixture_take(&fixture, 7, 1, UNIT);
    reach_a_mark(&fixture);
    do_units(&fixture, 1, 3, UNIT);
    reach_a_mark(&fixture); // This shows the first 7 units to be sound.
    do_units(&fixture, 1, 40, UNIT);
    botch(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    fixture_wait(&fixture, 1);
    assert_status(&fixture, "checks_waiting", "49");
    fixture.account = fixture_volunteer(&fixture, "bob");
    do_units(&fixture, 2, 5 + 2, 2 * UNIT);

    // A result that was kept back since before the mark is not sound for that reason.
    fixture.account = ann;
    assert_string_equal(finish(&fixture, kept_back).text, "accepted");
    for (int i = 0; i < 2; i++) botch(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    botch(&fixture, fixture_take(&fixture, 3, 1, UNIT));
    fixture_restart(&fixture); // A recall that is under way goes on after a restart.
    fixture_wait(&fixture, 1);
    assert_status(&fixture, "units_done", "8"); // The first 6 units, and the 2 that are confirmed.
    assert_status(&fixture, "units_reopened", "44");
    fixture_close(&fixture);
}

TEST(a_device_that_reports_its_own_breakdown_loses_nothing) {
    Fixture fixture = open_with(40, "ann");
    do_units(&fixture, 1, 8, UNIT);
    for (int i = 0; i < 3; i++) break_down(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    assert_int_equal(refusal(&fixture, 1).kind, ERROR_FORBIDDEN);
    assert_status(&fixture, "units_done", "8");
    assert_status(&fixture, "checks_waiting", "5");
    fixture_close(&fixture);
}

TEST(one_bad_device_of_the_operators_casts_no_doubt_on_the_others) {
    Fixture fixture = open_with(40, "ann");
    fixture.account = ACCOUNT_OPERATOR;
    do_units(&fixture, 1, 3, UNIT), do_units(&fixture, 2, 4, UNIT);
    for (int i = 0; i < 3; i++) botch(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    assert_status(&fixture, "units_reopened", "3");
    do_units(&fixture, 2, 1, UNIT);
    assert_status(&fixture, "checks_waiting", "0");
    fixture_close(&fixture);
}

TEST(a_second_run_convicts_a_first_that_lacks_a_match_though_no_factor_is_hidden) {
    Fixture fixture = open_with(10, "eve");
    int64_t eve = fixture.account;
    for (int i = 0; i < 7; i++)
        assert_string_equal(report_ringers(&fixture, fixture_take(&fixture, 1, 1, UNIT)).text,
                            "accepted");
    fixture.account = fixture_volunteer(&fixture, "ann");
    do_units(&fixture, 2, 1, UNIT / 2.0 + 6000);
    assert_status(&fixture, "units_reopened", "7");
    fixture.account = eve;
    assert_non_null(strstr(refusal(&fixture, 1).message, "left out a match"));
    fixture_close(&fixture);
}

TEST(too_few_chance_matches_order_second_runs_and_ban_no_one) {
    Fixture fixture = open_with(40, "eve");
    do_units(&fixture, 1, 10, UNIT);
    assert_status(&fixture, "checks_waiting", "5");
    for (int i = 0; i < 3; i++) report_ringers(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    assert_status(&fixture, "checks_waiting", "13");
    assert_int_equal(refusal(&fixture, 1).kind, ERROR_NONE);
    fixture_close(&fixture);
}

// Every k of a lease, whether its candidate is prime or not, that matches the lease's tags.
static Result scan_without_a_sieve(const Lease *lease) {
    Result result = fixture_scan(lease, lease->span.end);
    hits_clear(&result.tally.hits);
    for (u128 k = GREATER(lease->span.begin.column, 10000000000); k < lease->span.end.column; k++) {
        uint64_t residue = (uint64_t)(power_of_two(P, 2 * k * P + 1) - 1);
        if (tags_match(&lease->tags, residue))
            OK(hits_add(&result.tally.hits, (Hit){{P, k}, residue}, &error));
    }
    return result;
}

TEST(composite_hits_shrink_no_one_elses_units_and_trap_no_one) {
    Fixture fixture = open_with(1000, "eve");
    int64_t eve = fixture.account;
    for (int work = 4000; work < 2 * UNIT; work += UNIT) {
        Lease lease = fixture_take(&fixture, 1, 1, work);
        Result padded = scan_without_a_sieve(&lease);
        assert_true(padded.tally.hits.count >= RESULT_MAX_HITS / 5);
        assert_string_equal(fixture_report(&fixture, &padded).text, "accepted");
        result_clear(&padded), lease_clear(&lease);
        fixture_restart(&fixture); // This forgets the limit on her own units.
    }
    fixture.account = fixture_volunteer(&fixture, "ann");
    do_units(&fixture, 2, 1, 2 * UNIT); // None of her composites is a ringer of the second run.
    assert_true(status_number(&fixture, "work_checked") > UNIT);
    do_units(&fixture, 2, 1, UNIT);

    // Nor does a composite in a second run prove a first run false.
    fixture.account = eve;
    Lease second = fixture_take(&fixture, 1, 1, 2 * UNIT);
    Result padded = scan_without_a_sieve(&second);
    assert_string_equal(fixture_report(&fixture, &padded).text, "accepted");
    assert_status(&fixture, "units_reopened", "0");
    result_clear(&padded), lease_clear(&second);

    fixture.account = ACCOUNT_OPERATOR;
    Lease large = fixture_take(&fixture, 3, 1, 1e7);
    assert_true(large.span.end.column - large.span.begin.column >= 1e7);
    lease_clear(&large);
    fixture_close(&fixture);
}

TEST(a_volunteers_prefix_needs_eight_ringers_and_then_a_second_run) {
    for (int has_company = 0; has_company < 2; has_company++) {
        Fixture fixture = open_with(60, "ann");
        int64_t ann = fixture.account;
        do_units(&fixture, 1, 5, 4 * UNIT);
        assert_string_equal(interrupt(&fixture, fixture_take(&fixture, 1, 1, 4 * UNIT), 0.2).text,
                            "unproven");
        assert_string_equal(interrupt(&fixture, fixture_take(&fixture, 1, 1, 4 * UNIT), 0.75).text,
                            "accepted");
        assert_status(&fixture, "checks_waiting", "6");
        if (has_company) {
            fixture.account = fixture_volunteer(&fixture, "bob");
            do_units(&fixture, 2, 6, 8 * UNIT);
            fixture.account = ann;
        }
        // Alone, she does the prefix again as a whole unit before the job is complete.
        fixture_finish_job(&fixture, 4 * UNIT);
        assert_status(&fixture, "units_reopened", has_company ? "0" : "1");
        assert_true(has_company || status_number(&fixture, "unconfirmed") == 1);
        fixture_close(&fixture);
    }
}

// The ringers that are drawn by log k lie in the first hundredth of such a row, where few
// candidates match by chance.
TEST(the_ringers_of_small_k_do_not_prove_a_prefix) {
    Fixture fixture = fixture_open(mersenne_spec("7027303", "k", "1:1e8", false));
    fixture.account = fixture_volunteer(&fixture, "eve");
    for (int i = 0; i < 19; i++)
        assert_string_equal(interrupt(&fixture, fixture_take(&fixture, 1, 1, 1e7), 0.01).text,
                            "unproven");
    fixture_close(&fixture);
}

TEST(a_lease_that_was_picked_from_many_is_run_again) {
    Fixture fixture = open_with(40, "eve");
    do_units(&fixture, 1, 6, UNIT);
    for (uint64_t session = 2; session < 6; session++) {
        Lease dropped = fixture_take(&fixture, 1, session, UNIT);
        lease_clear(&dropped);
    }
    do_units(&fixture, 2, 5, 1); // Tiny units do not make up for the dropped ones.
    assert_status(&fixture, "checks_waiting", "5");
    finish(&fixture, fixture_take(&fixture, 1, 6, UNIT));
    assert_status(&fixture, "checks_waiting", "6");
    do_units(&fixture, 1, 3, UNIT);
    assert_status(&fixture, "checks_waiting", "6");
    fixture_close(&fixture);
}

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
