// Volunteers: their limits, quarantine, parked units, second runs and reopened work.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/coordinator_fixture.h"

// 31090234297428433 divides M7027303, at k = 2212102872.
static Desk open_usual(void) {
    return desk_open(mersenne_spec("7027303", "k", "2212e6:2213e6", false));
}

static Error refusal(Desk *desk, uint64_t worker) {
    Asker asker = desk_asker(worker, 1, 0);
    asker.request.rates = json_pack("{s:f}", "mersenne", 1e5);
    Error error = {0};
    json_decref(desk_post(desk, "/v1/leases", lease_request_write(&asker.request), &error));
    json_decref(asker.request.rates);
    return error;
}

// Reports no hits at all, and clears the lease.
static Text botch(Desk *desk, Lease lease) {
    Result result = desk_scan(&lease, lease.span.end);
    hits_clear(&result.tally.hits);
    lease_clear(&lease);
    return desk_report(desk, &result);
}

// Reports all but the factors, and clears the lease.
static Text hide(Desk *desk, Lease lease) {
    Result result = desk_scan(&lease, lease.span.end);
    HitList *hits = &result.tally.hits;
    size_t kept = 0;
    for (size_t i = 0; i < hits->count; i++)
        if (hits->items[i].value) hits->items[kept++] = hits->items[i];
    hits->count = kept;
    Text outcome = desk_report(desk, &result);
    result_clear(&result);
    lease_clear(&lease);
    return outcome;
}

static Text finish(Desk *desk, Lease lease) {
    return desk_finish(desk, &lease);
}

TEST(a_volunteer_cannot_claim_a_whole_job_or_sit_on_a_unit) {
    Desk desk = desk_open(mersenne_spec("140000041", "k", "1e14:2e14", false));
    desk.account = desk_volunteer(&desk, "greedy");
    Lease lease = desk_take(&desk, 1, 1, 1e30);
    assert_true(lease.span.end.column <= 100000000000000 + 64 * 30000000L + 1);
    int beats = 0;
    for (; beats < 100 && desk_heartbeat(&desk, &lease); beats++) desk_wait(&desk, 10);
    assert_int_equal(beats, 13); // 20 units of a second, and one period
    lease_clear(&lease);
    desk_close(&desk);
}

TEST(a_volunteer_cannot_touch_anothers_lease) {
    Desk desk = open_usual();
    int64_t owner = desk.account = desk_volunteer(&desk, "owner");
    Lease lease = desk_take(&desk, 1, 1, 1e5);
    desk.account = desk_volunteer(&desk, "other");
    Lease twin = desk_take(&desk, 1, 2, 1e5); // the same identity, restarted
    assert_false(desk_heartbeat(&desk, &lease));
    Result empty = result_empty(&lease);
    Error error;
    assert_null(desk_post(&desk, "/v1/results", result_write(&empty), &error));
    desk.account = owner;
    assert_true(desk_heartbeat(&desk, &lease));
    lease_clear(&lease), lease_clear(&twin);
    desk_close(&desk);
}

TEST(three_failures_in_a_row_quarantine_a_device_until_it_is_pardoned) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "ann");
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 2; i++)
            assert_string_equal(botch(&desk, desk_take(&desk, 1, 1, 5e4)).text, "rejected");
        assert_string_equal(finish(&desk, desk_take(&desk, 1, 1, 5e4)).text, "accepted");
    }
    Asker asker = desk_asker(1, 1, 5e4);
    Lease leases[4];
    for (int i = 0; i < 4; i++) assert_true(desk_lease(&desk, &asker, &leases[i]));
    for (int i = 0; i < 3; i++) botch(&desk, leases[i]);
    assert_status(&desk, "units_leased", "0");
    assert_string_equal(finish(&desk, leases[3]).text, "unproven");
    desk_restart(&desk);
    assert_int_equal(refusal(&desk, 1).kind, ERROR_FORBIDDEN);
    assert_string_equal(finish(&desk, desk_take(&desk, 2, 1, 5e4)).text, "accepted");
    assert_status(&desk, "units_parked", "0");
    desk_order(&desk, "/v1/pardons", json_pack("{s:s}", "name", "ann"));
    assert_string_equal(finish(&desk, desk_take(&desk, 1, 1, 5e4)).text, "accepted");
    desk_close(&desk);
}

TEST(new_identities_do_not_save_a_volunteer_from_quarantine) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "many");
    for (uint64_t worker = 1; worker <= 10; worker++)
        botch(&desk, desk_take(&desk, worker, 1, 5e4));
    assert_non_null(strstr(refusal(&desk, 11).message, "divvy token pardon many"));
    desk_close(&desk);
}

TEST(a_unit_is_parked_only_once_three_machines_fail_on_it) {
    Desk desk = open_usual();
    for (uint64_t worker = 10; worker < 20; worker++) { // giving it back costs nothing
        Lease lease = desk_take(&desk, worker, 1, 1e5);
        Result empty = result_empty(&lease);
        assert_string_equal(desk_report(&desk, &empty).text, "released");
        lease_clear(&lease);
    }
    botch(&desk, desk_take(&desk, 1, 1, 3e5)), botch(&desk, desk_take(&desk, 1, 1, 3e5));
    botch(&desk, desk_take(&desk, 2, 1, 5e4));
    assert_status(&desk, "units_parked", "0");
    Lease lease = desk_take(&desk, 3, 1, 2e5);
    Result broken = result_empty(&lease);
    broken.failure = text_of("an illegal memory access");
    desk_report(&desk, &broken);
    lease_clear(&lease);
    assert_status(&desk, "units_parked", "1");

    Asker asker = desk_asker(4, 1, 1e7);
    assert_true(desk_lease(&desk, &asker, &lease));
    assert_u128_equal(lease.span.begin.column, 2212050000); // only what they all had is parked
    finish(&desk, lease);
    assert_false(desk_lease(&desk, &asker, &lease));
    assert_status(&desk, "complete", "false");
    desk_order(&desk, "/v1/jobs/1", json_pack("{s:s}", "state", "active"));
    botch(&desk, desk_take(&desk, 5, 1, 1e5));
    desk_finish_job(&desk, 1e5);
    desk_close(&desk);
}

TEST(a_lone_volunteer_finishes_and_another_runs_the_first_units_again) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "lone");
    desk_finish_job(&desk, 1e5);
    assert_status(&desk, "checks_waiting", "5");
    assert_status(&desk, "double_checked", "0.0");
    Text canary = desk_status(&desk, "canary");

    desk.account = desk_volunteer(&desk, "second");
    Asker copy = desk_asker(99, 2, 1e5); // of the first one's state folder
    Lease lease;
    assert_false(desk_lease(&desk, &copy, &lease));
    lease = desk_take(&desk, 2, 1, 6e4);
    lease_clear(&lease);
    desk_wait(&desk, 2 * DESK_LEASE_SECONDS);
    for (Asker asker; asker = desk_asker(2, 1, 6e4), desk_lease(&desk, &asker, &lease);)
        assert_string_equal(finish(&desk, lease).text, "accepted");
    assert_status(&desk, "checks_waiting", "0");
    assert_true(fabs(strtod(desk_status(&desk, "double_checked").text, NULL) - 0.5) < 0.05);
    assert_status(&desk, "canary", canary.text);
    assert_status(&desk, "units_done", "10");

    desk_order(&desk, "/v1/reopenings", json_pack("{s:s}", "volunteer", "second"));
    assert_status(&desk, "double_checked", "0.0");
    assert_status(&desk, "checks_waiting", "10");
    assert_status(&desk, "complete", "true");
    desk_order(&desk, "/v1/reopenings", json_pack("{s:s}", "volunteer", "lone"));
    assert_status(&desk, "checks_waiting", "0");
    assert_status(&desk, "canary", "0");
    assert_status(&desk, "factors", "31090234297428433");
    desk_close(&desk);
}

TEST(a_second_run_exposes_a_hidden_factor) {
    Desk desk = open_usual();
    int64_t hider = desk.account = desk_volunteer(&desk, "hider");
    assert_string_equal(hide(&desk, desk_take(&desk, 1, 1, 1e6)).text, "accepted");
    assert_status(&desk, "complete", "true");
    assert_status(&desk, "factors", "");

    desk.account = desk_volunteer(&desk, "honest");
    assert_string_equal(finish(&desk, desk_take(&desk, 2, 1, 2e5)).text, "accepted");
    assert_status(&desk, "factors", "31090234297428433");
    assert_status(&desk, "complete", "false"); // the rest of that unit is not believed either
    desk_finish_job(&desk, 1e6);
    desk.account = hider;
    assert_non_null(strstr(refusal(&desk, 3).message, "left out a factor"));
    desk_close(&desk);
}

TEST(a_second_run_that_hides_a_known_factor_is_rejected) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "honest");
    finish(&desk, desk_take(&desk, 1, 1, 1e6));
    desk.account = desk_volunteer(&desk, "hider");
    assert_string_equal(hide(&desk, desk_take(&desk, 2, 1, 1e6)).text, "rejected");
    assert_status(&desk, "complete", "true");
    assert_status(&desk, "checks_waiting", "1");
    desk_close(&desk);
}

TEST(a_late_result_exposes_a_hidden_factor_too) {
    Desk desk = open_usual();
    Lease late = desk_take(&desk, 1, 1, 2e5);
    desk_wait(&desk, 2 * DESK_LEASE_SECONDS);
    hide(&desk, desk_take(&desk, 2, 1, 1e6));
    assert_string_equal(finish(&desk, late).text, "accepted");
    assert_int_equal(refusal(&desk, 2).kind, ERROR_FORBIDDEN);
    desk_finish_job(&desk, 1e6);
    desk_close(&desk);
}

TEST(a_prime_of_the_right_form_that_does_not_divide_is_refused) {
    const u128 k = (11175258286831664177U - 1) / 2 / 30740051;
    Job *job = mersenne_window(30740051, k - 30000, k + 30000);
    Desk desk = desk_open(json_incref(job->spec));
    for (int time = 0; time < 3; time++) {
        Lease lease = desk_take(&desk, 1, 1, 1e5);
        Result result = desk_scan(&lease, lease.span.end);
        OK(hits_add(&result.tally.hits, (Hit){{30740051, k}, 0}, &error));
        hits_sort(&result.tally.hits);
        assert_string_equal(desk_report(&desk, &result).text, "rejected");
        result_clear(&result);
        lease_clear(&lease);
    }
    assert_int_equal(refusal(&desk, 1).kind, ERROR_FORBIDDEN);
    desk_finish_job(&desk, 1e5);
    assert_status(&desk, "factors", "");
    job_close(job);
    desk_close(&desk);
}

TEST(a_factor_at_either_end_of_a_unit_or_alone_in_one_is_found_once) {
    const u128 k = 2822192209735;
    const double sizes[][2] = {{30000, 30000}, {30001, 30000}, {30000, 1}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Job *job = mersenne_window(49635893, k - 30000, k + 30000);
        Desk desk = desk_open(json_incref(job->spec));
        Lease first = desk_take(&desk, 1, 1, sizes[i][0]),
              second = desk_take(&desk, 2, 1, sizes[i][1]);
        assert_u128_equal(second.span.begin.column, k + (i == 1));
        finish(&desk, first), finish(&desk, second);
        desk_finish_job(&desk, 1e5);
        assert_status(&desk, "factors", "280164061095680036711");
        job_close(job);
        desk_close(&desk);
    }
}

// M47 = 2351 * 4513 * 13264529, and only the last is past its square root.
TEST(a_number_with_a_divisor_is_never_listed_as_prime) {
    for (int hider_first = 0; hider_first < 2; hider_first++) {
        Desk desk = desk_open(mersenne_spec("47", "k", "1:400000", false));
        Lease low = desk_take(&desk, 1, 1, 130000), high = desk_take(&desk, 2, 1, 1e6);
        if (hider_first) hide(&desk, low);
        assert_status(&desk, "primes", hider_first ? "M47" : "");
        assert_string_equal(finish(&desk, high).text, "accepted");
        if (!hider_first) hide(&desk, low);
        assert_status(&desk, "primes", "");
        assert_status(&desk, "factors", "13264529");
        desk_close(&desk);
    }
}

TEST(one_bad_span_quarantines_no_one_even_as_a_second_run) {
    for (int is_second = 0; is_second < 2; is_second++) {
        Desk desk = open_usual();
        desk.account = desk_volunteer(&desk, "first");
        if (is_second) finish(&desk, desk_take(&desk, 9, 1, 5e4));
        desk.account = desk_volunteer(&desk, "others");
        for (uint64_t turn = 0; turn < 9; turn++) {
            Lease lease = desk_take(&desk, 1 + turn / 3, 1, 5e4);
            lease.span.begin.column <= 2212000000 ? botch(&desk, lease) : finish(&desk, lease);
        }
        assert_status(&desk, "units_rejected", "5");
        assert_status(&desk, "units_parked", "1");
        desk_close(&desk);
    }
}

TEST(a_newcomers_own_first_units_are_run_again_whatever_else_it_did) {
    Desk desk = open_usual();
    for (uint64_t worker = 1; worker <= 2; worker++) {
        desk.account = desk_volunteer(&desk, worker == 1 ? "ann" : "bob");
        for (int unit = 0; unit < 12; unit++) finish(&desk, desk_take(&desk, worker, 1, 3e4));
        assert_status(&desk, "checks_waiting", "5");
    }
    desk_close(&desk);
}

TEST(a_result_that_is_on_its_way_does_not_escape_a_revocation_or_a_reopening) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "ann");
    Lease first = desk_take(&desk, 1, 1, 1e5), second = desk_take(&desk, 2, 1, 1e5);
    desk_order(&desk, "/v1/reopenings", json_pack("{s:s}", "model", "model 1"));
    assert_string_equal(finish(&desk, first).text, "superseded");
    desk_order(&desk, "/v1/revocations", json_pack("{s:s}", "name", "ann"));
    assert_string_equal(finish(&desk, second).text, "unproven");
    assert_non_null(strstr(refusal(&desk, 2).message, "revoked"));
    desk_close(&desk);
}

TEST(an_absurd_rate_does_not_break_the_status) {
    Desk desk = open_usual();
    Lease lease = desk_take(&desk, 1, 1, 1e-320);
    assert_status(&desk, "eta_seconds", "null");
    lease_clear(&lease);
    desk_close(&desk);
}
