// Tests how a volunteer's record decides which of its results are accepted, run again or reopened.
#include <math.h>
#include <string.h>

#include "server/ledger/standings.h"
#include "tests/unit/volunteer_fixture.h"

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
