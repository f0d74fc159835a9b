// Offline leases: their deadlines, the operator's allowance, and what becomes of their results.
#include <string.h>

#include "tests/unit/coordinator_fixture.h"

enum { HOUR = 3600, DAY = 24 * HOUR, CAPPED = -1 };

// A million values of k. 31090234297428433 divides M7027303, at k = 2212102872.
static Desk open_usual(void) {
    return desk_open(mersenne_spec("7027303", "k", "2212e6:2213e6", false));
}

// Asks as worker 1, under the lease id with this number.
static json_t *ask(Desk *desk, uint64_t number, double work, double seconds, Error *error) {
    Asker asker = desk_asker(1, 1, 0);
    asker.request.rates = json_pack("{s:f}", "mersenne", 0.0);
    json_t *body = lease_request_write(&asker.request);
    json_decref(asker.request.rates);
    Random random = random_seeded(7000 + number);
    json_object_update_new(body, json_pack("{s:s, s:f, s:f}", "lease", random_key(&random).text,
                                           "work", work, "seconds", seconds));
    return desk_post(desk, "/v1/offline-leases", body, error);
}

static Lease take(Desk *desk, uint64_t number, double work, double seconds) {
    json_t *reply;
    Lease lease;
    OK(reply = ask(desk, number, work, seconds, &error));
    OK(lease_read(&lease, json_object_get(reply, "lease"), &error));
    json_decref(reply);
    return lease;
}

// The share of the job that is given, in whole percent rounded down, or CAPPED.
static int percent_given(Desk *desk, uint64_t number, double work) {
    json_t *reply;
    OK(reply = ask(desk, number, work, DAY, &error));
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

static ErrorKind refusal(Desk *desk, uint64_t number, double seconds) {
    Error error = {0};
    assert_null(ask(desk, number, 1e5, seconds, &error));
    return error.kind;
}

static void allow(Desk *desk, double days, double share) {
    desk_order(desk, "/v1/allowances",
               json_pack("{s:s, s:f, s:f}", "name", "ann", "days", days, "share", share));
}

// Returns the outcome, or the error's message.
static Text hand_in(Desk *desk, const Lease *lease, bool is_honest) {
    Result result = desk_scan(lease, lease->span.end);
    result.tally.canary += !is_honest;
    json_t *body = result_write(&result);
    result_clear(&result);
    json_object_update_new(body,
                           json_pack("{s:s, s:s, s:s}", "model", "far", "driver", "", "build", ""));
    Error error;
    json_t *reply = desk_post(desk, "/v1/offline-results", body, &error);
    Text text = text_of("%.99s", reply ? json_string_value(json_object_get(reply, "outcome"))
                                       : error.message);
    json_decref(reply);
    return text;
}

TEST(a_deadline_counts_the_time_served_across_restarts_and_no_other) {
    Desk desk = open_usual();
    Lease lease = take(&desk, 1, 1e5, 7 * DAY);
    for (int day = 0; day < 7; day++) {
        desk_wait(&desk, DAY - 10);
        desk.now = (Moment){day % 2 ? 5 : 1e9, desk.now.wall + (day % 3 - 1) * 400L * DAY};
        desk_restart(&desk);
    }
    desk_wait(&desk, 69);
    assert_status(&desk, "units_leased", "1");
    desk_wait(&desk, 2);
    assert_status(&desk, "units_leased", "0");
    lease_clear(&lease);
    desk_close(&desk);
}

TEST(neither_a_heartbeat_nor_asking_again_extends_a_deadline) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "ann");
    allow(&desk, 2, 1);
    Lease lease = take(&desk, 1, 1e5, DAY);
    desk_wait(&desk, DAY - 10);
    Lease again = take(&desk, 1, 9e5, 2 * DAY);
    assert_true(key_equal(&lease.key, &again.key) && point_equal(lease.span.end, again.span.end));
    assert_memory_equal(lease.tags.slots, again.tags.slots, sizeof lease.tags.slots);
    assert_true(desk_heartbeat(&desk, &lease));
    desk_wait(&desk, 11);
    assert_status(&desk, "units_leased", "0");
    assert_int_equal(refusal(&desk, 1, DAY), ERROR_CONFLICT);
    lease_clear(&lease), lease_clear(&again);
    desk_close(&desk);
}

TEST(a_lease_id_is_of_no_use_to_another_account) {
    Desk desk = open_usual();
    Lease lease = take(&desk, 1, 1e5, DAY);
    desk.account = desk_volunteer(&desk, "ann");
    allow(&desk, 2, 1);
    assert_int_equal(refusal(&desk, 1, DAY), ERROR_CONFLICT);
    assert_non_null(strstr(hand_in(&desk, &lease, true).text, "no lease"));
    assert_status(&desk, "units_leased", "1");
    lease_clear(&lease);
    desk_close(&desk);
}

TEST(a_volunteer_holds_no_longer_and_no_more_than_the_operator_allows) {
    Desk desk = open_usual();
    desk.account = desk_volunteer(&desk, "ann");
    assert_int_equal(refusal(&desk, 1, 1), ERROR_FORBIDDEN);
    allow(&desk, 1, 0.25);
    assert_int_equal(refusal(&desk, 1, DAY + 1), ERROR_FORBIDDEN);
    assert_int_equal(percent_given(&desk, 1, 1e30), 25);
    assert_int_equal(percent_given(&desk, 2, 1000), CAPPED);
    desk_restart(&desk);
    assert_int_equal(percent_given(&desk, 2, 1000), CAPPED);
    desk_wait(&desk, DAY + 1);
    const int sizes[] = {10, 10, CAPPED};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_int_equal(percent_given(&desk, 2 + i, 1e5), sizes[i]);
    allow(&desk, 1, 1);
    for (uint64_t i = 2; i <= 32; i++) // a token holds 32 leases
        assert_int_equal(percent_given(&desk, 10 + i, 10), i < 32 ? 0 : CAPPED);
    desk_close(&desk);
}

TEST(a_smaller_allowance_shortens_the_leases_that_are_out) {
    Desk desk = open_usual();
    assert_int_equal(percent_given(&desk, 1, 1e5), 10);
    desk.account = desk_volunteer(&desk, "ann");
    allow(&desk, 1, 1);
    assert_int_equal(percent_given(&desk, 2, 1e5), 10);
    allow(&desk, 0.25, 1);
    desk_restart(&desk);
    desk_wait(&desk, 6 * HOUR - 1);
    assert_status(&desk, "units_leased", "2");
    desk_wait(&desk, 2);
    assert_status(&desk, "units_leased", "1");
    desk_close(&desk);
}

TEST(a_late_result_counts_unless_its_span_was_done_and_its_factor_counts_always) {
    Desk desk = open_usual();
    Lease first = take(&desk, 1, 5e5, DAY), second = take(&desk, 2, 5e5, DAY);
    desk_wait(&desk, DAY + 1);
    Lease other = desk_take(&desk, 2, 1, 1e5);
    assert_string_equal(desk_finish(&desk, &other).text, "accepted");
    assert_status(&desk, "factors", "");
    assert_string_equal(hand_in(&desk, &first, true).text, "superseded");
    assert_status(&desk, "factors", "31090234297428433");
    assert_string_equal(hand_in(&desk, &second, true).text, "accepted");
    desk_finish_job(&desk, 1e6);
    lease_clear(&first), lease_clear(&second);
    desk_close(&desk);
}

TEST(a_quarantine_holds_results_back_and_a_pardon_lets_them_in) {
    Desk desk = open_usual();
    Lease leases[4];
    for (size_t i = 0; i < COUNT_OF(leases); i++) leases[i] = take(&desk, i, 1e5, DAY);
    for (size_t i = 0; i < 3; i++)
        assert_string_equal(hand_in(&desk, &leases[i], false).text, "rejected");
    assert_non_null(strstr(hand_in(&desk, &leases[3], true).text, "quarantined"));
    desk_order(&desk, "/v1/pardons", json_pack("{s:s}", "name", "operator"));
    assert_string_equal(hand_in(&desk, &leases[3], true).text, "accepted");
    desk_order(&desk, "/v1/reopenings", json_pack("{s:s}", "model", "far"));
    assert_status(&desk, "units_reopened", "1");
    for (size_t i = 0; i < COUNT_OF(leases); i++) lease_clear(&leases[i]);
    desk_close(&desk);
}
