// Offline leases: their deadlines, the operator's allowance, and what becomes of their results.
#include <string.h>

#include "tests/unit/coordinator_fixture.h"

enum { HOUR = 3600, DAY = 24 * HOUR, CAPPED = -1 };

// A million values of k. 31090234297428433 divides M7027303, at k = 2212102872.
static Fixture open_usual(void) {
    return fixture_open(mersenne_spec("7027303", "k", "2212e6:2213e6", false));
}

// Asks as worker 1, under the lease id with this number.
static json_t *ask(Fixture *fixture, uint64_t number, double work, double seconds, Error *error) {
    TestWorker device = fixture_worker(1, 1, 0);
    device.request.rates = json_pack("{s:f}", "mersenne", 0.0);
    json_t *body = lease_request_write(&device.request);
    json_decref(device.request.rates);
    Random random = random_seeded(7000 + number);
    json_object_update_new(body, json_pack("{s:s, s:f, s:f}", "lease", random_key(&random).text,
                                           "work", work, "seconds", seconds));
    return fixture_post(fixture, "/v1/offline-leases", body, error);
}

static Lease take(Fixture *fixture, uint64_t number, double work, double seconds) {
    json_t *reply;
    Lease lease;
    OK(reply = ask(fixture, number, work, seconds, &error));
    OK(lease_read(&lease, json_object_get(reply, "lease"), &error));
    json_decref(reply);
    return lease;
}

// The share of the job that is given, in whole percent rounded down, or CAPPED.
static int percent_given(Fixture *fixture, uint64_t number, double work) {
    json_t *reply;
    OK(reply = ask(fixture, number, work, DAY, &error));
    int percent = CAPPED;
    if (!json_is_true(json_object_get(reply, "capped"))) {
        Lease lease;
        OK(lease_read(&lease, json_object_get(reply, "lease"), &error));
        percent =
            (int)((lease.span.end.column - GREATER(lease.span.begin.column, 2212000000)) / 10000);
        lease_clear(&lease);
    }
    json_decref(reply);
    return percent;
}

static ErrorKind refusal(Fixture *fixture, uint64_t number, double seconds) {
    Error error = {0};
    assert_null(ask(fixture, number, 1e5, seconds, &error));
    return error.kind;
}

static void allow(Fixture *fixture, double days, double share) {
    fixture_order(fixture, "/v1/allowances",
                  json_pack("{s:s, s:f, s:f}", "name", "ann", "days", days, "share", share));
}

// Returns the outcome, or the error's message.
static Text hand_in(Fixture *fixture, const Lease *lease, bool is_honest) {
    Result result = fixture_scan(lease, lease->span.end);
    result.tally.canary += !is_honest;
    json_t *body = result_write(&result);
    result_clear(&result);
    json_object_update_new(body,
                           json_pack("{s:s, s:s, s:s}", "model", "far", "driver", "", "build", ""));
    Error error;
    json_t *reply = fixture_post(fixture, "/v1/offline-results", body, &error);
    Text text = text_of("%.99s", reply ? json_string_value(json_object_get(reply, "outcome"))
                                       : error.message);
    json_decref(reply);
    return text;
}

TEST(a_deadline_counts_the_time_served_across_restarts_and_no_other) {
    Fixture fixture = open_usual();
    Lease lease = take(&fixture, 1, 1e5, 7 * DAY);
    for (int day = 0; day < 7; day++) {
        fixture_wait(&fixture, DAY - 10);
        fixture.now = (Moment){day % 2 ? 5 : 1e9, fixture.now.wall + (day % 3 - 1) * 400L * DAY};
        fixture_restart(&fixture);
    }
    fixture_wait(&fixture, 69);
    assert_status(&fixture, "units_leased", "1");
    fixture_wait(&fixture, 2);
    assert_status(&fixture, "units_leased", "0");
    lease_clear(&lease);
    fixture_close(&fixture);
}

TEST(neither_a_heartbeat_nor_asking_again_extends_a_deadline) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "ann");
    allow(&fixture, 2, 1);
    Lease lease = take(&fixture, 1, 1e5, DAY);
    fixture_wait(&fixture, DAY - 10);
    Lease again = take(&fixture, 1, 9e5, 2 * DAY);
    assert_true(key_equal(&lease.key, &again.key) && point_equal(lease.span.end, again.span.end));
    assert_memory_equal(lease.tags.slots, again.tags.slots, sizeof lease.tags.slots);
    assert_true(fixture_heartbeat(&fixture, &lease));
    fixture_wait(&fixture, 11);
    assert_status(&fixture, "units_leased", "0");
    assert_int_equal(refusal(&fixture, 1, DAY), ERROR_CONFLICT);
    lease_clear(&lease), lease_clear(&again);
    fixture_close(&fixture);
}

TEST(a_lease_id_is_of_no_use_to_another_account) {
    Fixture fixture = open_usual();
    Lease lease = take(&fixture, 1, 1e5, DAY);
    fixture.account = fixture_volunteer(&fixture, "ann");
    allow(&fixture, 2, 1);
    assert_int_equal(refusal(&fixture, 1, DAY), ERROR_CONFLICT);
    assert_non_null(strstr(hand_in(&fixture, &lease, true).text, "no lease"));
    assert_status(&fixture, "units_leased", "1");
    lease_clear(&lease);
    fixture_close(&fixture);
}

TEST(a_volunteer_holds_no_longer_and_no_more_than_the_operator_allows) {
    Fixture fixture = open_usual();
    fixture.account = fixture_volunteer(&fixture, "ann");
    assert_int_equal(refusal(&fixture, 1, 1), ERROR_FORBIDDEN);
    allow(&fixture, 1, 0.25);
    assert_int_equal(refusal(&fixture, 1, DAY + 1), ERROR_FORBIDDEN);
    assert_int_equal(percent_given(&fixture, 1, 1e30), 25);
    assert_int_equal(percent_given(&fixture, 2, 1000), CAPPED);
    fixture_restart(&fixture);
    assert_int_equal(percent_given(&fixture, 2, 1000), CAPPED);
    fixture_wait(&fixture, DAY + 1);
    const int sizes[] = {10, 10, CAPPED};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(percent_given(&fixture, 2 + i, 1e5), sizes[i]);
    allow(&fixture, 1, 1);
    for (uint64_t i = 2; i <= 32; i++) // a token holds 32 leases
        assert_int_equal(percent_given(&fixture, 10 + i, 10), i < 32 ? 0 : CAPPED);
    fixture_close(&fixture);
}

TEST(a_smaller_allowance_shortens_the_leases_that_are_out) {
    Fixture fixture = open_usual();
    assert_int_equal(percent_given(&fixture, 1, 1e5), 10);
    fixture.account = fixture_volunteer(&fixture, "ann");
    allow(&fixture, 1, 1);
    assert_int_equal(percent_given(&fixture, 2, 1e5), 10);
    allow(&fixture, 0.25, 1);
    fixture_restart(&fixture);
    fixture_wait(&fixture, 6 * HOUR - 1);
    assert_status(&fixture, "units_leased", "2");
    fixture_wait(&fixture, 2);
    assert_status(&fixture, "units_leased", "1");
    fixture_close(&fixture);
}

TEST(a_late_result_counts_unless_its_span_was_done_and_its_factor_counts_always) {
    Fixture fixture = open_usual();
    Lease first = take(&fixture, 1, 5e5, DAY), second = take(&fixture, 2, 5e5, DAY);
    fixture_wait(&fixture, DAY + 1);
    Lease other = fixture_take(&fixture, 2, 1, 1e5);
    assert_string_equal(fixture_finish(&fixture, &other).text, "accepted");
    assert_status(&fixture, "factors", "");
    assert_string_equal(hand_in(&fixture, &first, true).text, "superseded");
    assert_status(&fixture, "factors", "31090234297428433");
    assert_string_equal(hand_in(&fixture, &second, true).text, "accepted");
    fixture_finish_job(&fixture, 1e6);
    lease_clear(&first), lease_clear(&second);
    fixture_close(&fixture);
}

TEST(a_quarantine_holds_results_back_and_a_pardon_lets_them_in) {
    Fixture fixture = open_usual();
    Lease leases[4];
    for (size_t i = 0; i < COUNT_OF(leases); i++) leases[i] = take(&fixture, i, 1e5, DAY);
    for (size_t i = 0; i < 3; i++)
        assert_string_equal(hand_in(&fixture, &leases[i], false).text, "rejected");
    assert_non_null(strstr(hand_in(&fixture, &leases[3], true).text, "quarantined"));
    fixture_order(&fixture, "/v1/pardons", json_pack("{s:s}", "name", "operator"));
    assert_string_equal(hand_in(&fixture, &leases[3], true).text, "accepted");
    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "model", "far"));
    assert_status(&fixture, "units_reopened", "1");
    for (size_t i = 0; i < COUNT_OF(leases); i++) lease_clear(&leases[i]);
    fixture_close(&fixture);
}
