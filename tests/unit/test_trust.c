// Volunteers: their limits, quarantine, parked units, second runs and reopened work.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/misbehaviour.h"

// 31090234297428433 divides M7027303, at k = 2212102872.
static Fixture open_usual(void) {
    return fixture_open(mersenne_spec("7027303", "k", "2212e6:2213e6", false));
}

TEST(a_volunteer_cannot_claim_a_whole_job_or_sit_on_a_unit) {
    Fixture fixture = fixture_open(mersenne_spec("140000041", "k", "1e14:2e14", false));
    fixture.account = fixture_volunteer(&fixture, "greedy");
    Lease lease = fixture_take(&fixture, 1, 1, 1e30);
    assert_true(lease.span.end.column <= 100000000000000 + 64 * 30000000L + 1);
    int beats = 0;
    for (; beats < 100 && fixture_heartbeat(&fixture, &lease); beats++) fixture_wait(&fixture, 10);
    assert_int_equal(beats, 13); // 20 units of a second, and one period
    lease_clear(&lease);
    fixture_close(&fixture);
}

TEST(a_volunteer_cannot_touch_anothers_lease) {
    Fixture fixture = open_usual();
    int64_t owner = fixture.account = fixture_volunteer(&fixture, "owner");
    Lease lease = fixture_take(&fixture, 1, 1, 1e5);
    fixture.account = fixture_volunteer(&fixture, "other");
    Lease twin = fixture_take(&fixture, 1, 2, 1e5); // the same identity, restarted
    assert_false(fixture_heartbeat(&fixture, &lease));
    Result empty = result_empty(&lease);
    Error error;
    assert_null(fixture_post(&fixture, "/v1/results", result_write(&empty), &error));
    fixture.account = owner;
    assert_true(fixture_heartbeat(&fixture, &lease));
    lease_clear(&lease), lease_clear(&twin);
    fixture_close(&fixture);
}

TEST(three_failures_in_a_row_quarantine_a_device_until_it_is_pardoned) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "ann");
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 2; i++)
            assert_string_equal(break_down(&fixture, fixture_take(&fixture, 1, 1, 5e4)).text,
                                "released");
        assert_string_equal(finish(&fixture, fixture_take(&fixture, 1, 1, 5e4)).text, "accepted");
    }
    TestWorker device = fixture_worker(1, 1, 5e4);
    Lease leases[4];
    for (int i = 0; i < 4; i++) assert_true(fixture_lease(&fixture, &device, &leases[i]));
    for (int i = 0; i < 3; i++) botch(&fixture, leases[i]);
    assert_status(&fixture, "units_leased", "0");
    assert_string_equal(finish(&fixture, leases[3]).text, "unproven");
    fixture_restart(&fixture);
    assert_int_equal(refusal(&fixture, 1).kind, ERROR_FORBIDDEN);
    assert_string_equal(finish(&fixture, fixture_take(&fixture, 2, 1, 5e4)).text, "accepted");
    assert_status(&fixture, "units_parked", "0");
    fixture_order(&fixture, "/v1/pardons", json_pack("{s:s}", "name", "ann"));
    assert_string_equal(finish(&fixture, fixture_take(&fixture, 1, 1, 5e4)).text, "accepted");
    fixture_close(&fixture);
}

TEST(new_identities_do_not_save_a_volunteer_from_quarantine) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "many");
    for (uint64_t worker = 1; worker <= 10; worker++)
        break_down(&fixture, fixture_take(&fixture, worker, 1, 5e4));
    assert_non_null(strstr(refusal(&fixture, 11).message, "divvy token pardon many"));
    fixture_close(&fixture);
}

TEST(a_unit_is_parked_only_once_three_machines_fail_on_it) {
    Fixture fixture = open_usual();
    for (uint64_t worker = 10; worker < 20; worker++) { // giving it back costs nothing
        Lease lease = fixture_take(&fixture, worker, 1, 1e5);
        Result empty = result_empty(&lease);
        assert_string_equal(fixture_report(&fixture, &empty).text, "released");
        lease_clear(&lease);
    }
    botch(&fixture, fixture_take(&fixture, 1, 1, 3e5)),
        botch(&fixture, fixture_take(&fixture, 1, 1, 3e5));
    botch(&fixture, fixture_take(&fixture, 2, 1, 5e4));
    assert_status(&fixture, "units_parked", "0");
    break_down(&fixture, fixture_take(&fixture, 3, 1, 2e5));
    assert_status(&fixture, "units_parked", "1");

    TestWorker device = fixture_worker(4, 1, 1e7);
    Lease lease;
    assert_true(fixture_lease(&fixture, &device, &lease));
    assert_u128_equal(lease.span.begin.column, 2212050000); // only what they all had is parked
    finish(&fixture, lease);
    assert_false(fixture_lease(&fixture, &device, &lease));
    assert_status(&fixture, "complete", "false");
    fixture_order(&fixture, "/v1/jobs/1", json_pack("{s:s}", "state", "active"));
    botch(&fixture, fixture_take(&fixture, 5, 1, 1e5));
    fixture_finish_job(&fixture, 1e5);
    fixture_close(&fixture);
}

TEST(a_lone_volunteer_finishes_and_another_runs_the_first_units_again) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "lone");
    fixture_finish_job(&fixture, 1e5);
    assert_status(&fixture, "checks_waiting", "5");
    assert_status(&fixture, "double_checked", "0.0");
    Text canary = fixture_status(&fixture, "canary");

    fixture.account = fixture_volunteer(&fixture, "second");
    TestWorker copy = fixture_worker(99, 2, 1e5); // of the first one's state folder
    Lease lease;
    assert_false(fixture_lease(&fixture, &copy, &lease));
    lease = fixture_take(&fixture, 2, 1, 6e4);
    lease_clear(&lease);
    fixture_wait(&fixture, 2 * FIXTURE_LEASE_SECONDS);
    for (TestWorker device;
         device = fixture_worker(2, 1, 6e4), fixture_lease(&fixture, &device, &lease);)
        assert_string_equal(finish(&fixture, lease).text, "accepted");
    assert_status(&fixture, "checks_waiting", "0");
    assert_true(fabs(strtod(fixture_status(&fixture, "double_checked").text, NULL) - 0.5) < 0.05);
    assert_status(&fixture, "canary", canary.text);
    assert_status(&fixture, "units_done", "10");

    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "volunteer", "second"));
    assert_status(&fixture, "double_checked", "0.0");
    assert_status(&fixture, "checks_waiting", "10");
    assert_status(&fixture, "complete", "true");
    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "volunteer", "lone"));
    assert_status(&fixture, "checks_waiting", "0");
    assert_status(&fixture, "canary", "0");
    assert_status(&fixture, "factors", "31090234297428433");
    fixture_close(&fixture);
}

TEST(a_second_run_exposes_a_hidden_factor) {
    Fixture fixture = open_usual();
    int64_t hider = fixture.account = fixture_volunteer(&fixture, "hider");
    assert_string_equal(hide(&fixture, fixture_take(&fixture, 1, 1, 1e6)).text, "accepted");
    assert_status(&fixture, "complete", "true");
    assert_status(&fixture, "factors", "");

    fixture.account = fixture_volunteer(&fixture, "honest");
    assert_string_equal(finish(&fixture, fixture_take(&fixture, 2, 1, 2e5)).text, "accepted");
    assert_status(&fixture, "factors", "31090234297428433");
    assert_status(&fixture, "complete", "false"); // the rest of that unit is not believed either
    fixture_finish_job(&fixture, 1e6);
    fixture.account = hider;
    assert_non_null(strstr(refusal(&fixture, 3).message, "left out a factor"));
    fixture_close(&fixture);
}

TEST(a_second_run_that_hides_a_known_factor_is_rejected) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "honest");
    finish(&fixture, fixture_take(&fixture, 1, 1, 1e6));
    fixture.account = fixture_volunteer(&fixture, "hider");
    assert_string_equal(hide(&fixture, fixture_take(&fixture, 2, 1, 1e6)).text, "rejected");
    assert_status(&fixture, "complete", "true");
    assert_status(&fixture, "checks_waiting", "1");
    fixture_close(&fixture);
}

TEST(a_late_result_exposes_a_hidden_factor_too) {
    Fixture fixture = open_usual();
    Lease late = fixture_take(&fixture, 1, 1, 2e5);
    fixture_wait(&fixture, 2 * FIXTURE_LEASE_SECONDS);
    hide(&fixture, fixture_take(&fixture, 2, 1, 1e6));
    assert_string_equal(finish(&fixture, late).text, "accepted");
    assert_int_equal(refusal(&fixture, 2).kind, ERROR_FORBIDDEN);
    fixture_finish_job(&fixture, 1e6);
    fixture_close(&fixture);
}

TEST(a_prime_of_the_right_form_that_does_not_divide_is_refused) {
    const u128 k = (11175258286831664177U - 1) / 2 / 30740051;
    Job *job = mersenne_window(30740051, k - 30000, k + 30000);
    Fixture fixture = fixture_open(json_incref(job->spec));
    for (int time = 0; time < 3; time++) {
        Lease lease = fixture_take(&fixture, 1, 1, 1e5);
        Result result = fixture_scan(&lease, lease.span.end);
        OK(hits_add(&result.tally.hits, (Hit){{30740051, k}, 0}, &error));
        hits_sort(&result.tally.hits);
        assert_string_equal(fixture_report(&fixture, &result).text, "rejected");
        result_clear(&result);
        lease_clear(&lease);
    }
    assert_int_equal(refusal(&fixture, 1).kind, ERROR_FORBIDDEN);
    fixture_finish_job(&fixture, 1e5);
    assert_status(&fixture, "factors", "");
    job_close(job);
    fixture_close(&fixture);
}

TEST(a_factor_at_either_end_of_a_unit_or_alone_in_one_is_found_once) {
    const u128 k = 2822192209735;
    const double sizes[][2] = {{30000, 30000}, {30001, 30000}, {30000, 1}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Job *job = mersenne_window(49635893, k - 30000, k + 30000);
        Fixture fixture = fixture_open(json_incref(job->spec));
        Lease first = fixture_take(&fixture, 1, 1, sizes[i][0]),
              second = fixture_take(&fixture, 2, 1, sizes[i][1]);
        assert_u128_equal(second.span.begin.column, k + (i == 1));
        finish(&fixture, first), finish(&fixture, second);
        fixture_finish_job(&fixture, 1e5);
        assert_status(&fixture, "factors", "280164061095680036711");
        job_close(job);
        fixture_close(&fixture);
    }
}

// M47 = 2351 * 4513 * 13264529, and only the last is past its square root.
TEST(a_number_with_a_divisor_is_never_listed_as_prime) {
    for (int hider_first = 0; hider_first < 2; hider_first++) {
        Fixture fixture = fixture_open(mersenne_spec("47", "k", "1:400000", false));
        Lease low = fixture_take(&fixture, 1, 1, 130000), high = fixture_take(&fixture, 2, 1, 1e6);
        if (hider_first) hide(&fixture, low);
        assert_status(&fixture, "primes", hider_first ? "M47" : "");
        assert_string_equal(finish(&fixture, high).text, "accepted");
        if (!hider_first) hide(&fixture, low);
        assert_status(&fixture, "primes", "");
        assert_status(&fixture, "factors", "13264529");
        fixture_close(&fixture);
    }
}

TEST(one_bad_span_quarantines_no_one_even_as_a_second_run) {
    for (int is_second = 0; is_second < 2; is_second++) {
        Fixture fixture = open_usual();
        fixture.account = fixture_volunteer(&fixture, "first");
        if (is_second) finish(&fixture, fixture_take(&fixture, 9, 1, 5e4));
        for (uint64_t turn = 0; turn < 9; turn++) {
            if (turn % 3 == 0)
                fixture.account = fixture_volunteer(&fixture, text_of("v%d", (int)turn).text);
            Lease lease = fixture_take(&fixture, 1 + turn / 3, 1, 5e4);
            lease.span.begin.column <= 2212000000 ? break_down(&fixture, lease)
                                                  : finish(&fixture, lease);
        }
        for (uint64_t worker = 1; worker <= 3; worker++) {
            fixture.account = fixture_volunteer(&fixture, text_of("v%d", 3 * (int)worker - 3).text);
            assert_int_equal(refusal(&fixture, worker).kind, ERROR_NONE);
        }
        // A failure is no counterexample, so a first run stands.
        assert_status(&fixture, "units_parked", is_second ? "0" : "1");
        assert_status(&fixture, "units_reopened", "0");
        fixture_close(&fixture);
    }
}

TEST(a_newcomers_own_first_units_are_run_again_whatever_else_it_did) {
    Fixture fixture = open_usual();
    for (uint64_t worker = 1; worker <= 2; worker++) {
        fixture.account = fixture_volunteer(&fixture, worker == 1 ? "ann" : "bob");
        for (int unit = 0; unit < 12; unit++)
            finish(&fixture, fixture_take(&fixture, worker, 1, 3e4));
        assert_status(&fixture, "checks_waiting", "5");
    }
    fixture_close(&fixture);
}

TEST(a_result_that_is_on_its_way_does_not_escape_a_revocation_or_a_reopening) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "ann");
    Lease first = fixture_take(&fixture, 1, 1, 1e5), second = fixture_take(&fixture, 2, 1, 1e5);
    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "model", "model 1"));
    assert_string_equal(finish(&fixture, first).text, "superseded");
    fixture_order(&fixture, "/v1/revocations", json_pack("{s:s}", "name", "ann"));
    assert_string_equal(finish(&fixture, second).text, "unproven");
    assert_non_null(strstr(refusal(&fixture, 2).message, "revoked"));
    fixture_close(&fixture);
}

TEST(an_absurd_rate_does_not_break_the_status) {
    Fixture fixture = open_usual();
    Lease lease = fixture_take(&fixture, 1, 1, 1e-320);
    assert_status(&fixture, "eta_seconds", "null");
    lease_clear(&lease);
    fixture_close(&fixture);
}
