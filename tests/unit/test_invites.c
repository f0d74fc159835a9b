// Tests how far the accounts of one link are trusted, and the credit of the last week.
#include <math.h>

#include "common/base/name.h"
#include "common/protocol/reply.h"
#include "tests/unit/misbehaviour.h"

enum { UNIT = 30000, DAY = 86400 };

static Fixture open_with_links(int units) {
    Fixture fixture = fixture_open(
        mersenne_spec("7027303", "k", text_of("2e12:2e12+%d", units * UNIT).text, false));
    for (const char *const *link = (const char *const[]){"forum", "club", NULL}; *link; link++)
        fixture_order(&fixture, "/v1/invites",
                      json_pack("{s:s, s:i, s:i}", "secret_hash", key_digest(*link).text, "uses", 9,
                                "days", 30));
    return fixture;
}

static int64_t join(Fixture *fixture, const char *link, const char *name) {
    Key hash = key_digest(name);
    fixture_order(
        fixture, "/v1/joins",
        json_pack("{s:s, s:s, s:s}", "invite", link, "name", name, "token_hash", hash.text));
    return coordinator_identify(fixture->coordinator, &hash).account;
}

// Each account has one worker, which has the account's number.
static int work_as(Fixture *fixture, int64_t account) {
    fixture->account = account;
    return work_until_idle(fixture, (uint64_t)account, UNIT);
}

static void pass_days(Fixture *fixture, double days) {
    fixture->now.wall += (int64_t)(days * DAY);
}

TEST(a_link_confirms_itself_only_after_a_day_alone_and_that_is_counted_apart) {
    Fixture fixture = open_with_links(3);
    int64_t ann = join(&fixture, "forum", "ann"), bob = join(&fixture, "forum", "bob"),
            cy = join(&fixture, "club", "cy");
    fixture_order(&fixture, "/v1/jobs/1", json_pack("{s:s}", "state", "paused"));
    assert_int_equal(work_as(&fixture, cy), 0);
    fixture_order(&fixture, "/v1/jobs/1", json_pack("{s:s}", "state", "active"));
    assert_int_equal(work_as(&fixture, ann), 3);
    pass_days(&fixture, 0.99);
    fixture_restart(&fixture);
    assert_int_equal(work_as(&fixture, bob), 0);

    fixture.account = cy;
    finish(&fixture, fixture_take(&fixture, (uint64_t)cy, 1, UNIT));
    pass_days(&fixture, 0.99);
    assert_int_equal(work_as(&fixture, bob), 0);
    pass_days(&fixture, 0.02);
    assert_int_equal(work_as(&fixture, ann), 0);
    assert_int_equal(work_as(&fixture, bob), 2);
    double apart = status_number(&fixture, "work_checked") / status_number(&fixture, "work_done"),
           within = status_number(&fixture, "work_checked_by_same_link") /
                    status_number(&fixture, "work_done");
    assert_true(apart > 0.3 && apart < 0.4 && fabs(apart + within - 1) < 1e-9);
    assert_true(fabs(status_number(&fixture, "double_checked") - apart) < 1e-9);

    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "volunteer", "bob"));
    assert_true(status_number(&fixture, "work_checked_by_same_link") == 0);
    assert_int_equal(work_as(&fixture, bob), 2);
    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "volunteer", "ann"));
    assert_true(status_number(&fixture, "work_checked_by_same_link") == 0);
    assert_true(status_number(&fixture, "work_checked") == 0);
    fixture_close(&fixture);
}

// Does this many units, and returns how many of them were picked for a second run.
static double picked_of(Fixture *fixture, int64_t account, int units) {
    double before = status_number(fixture, "checks_waiting");
    fixture->account = account;
    for (int i = 0; i < units; i++)
        finish(fixture, fixture_take(fixture, (uint64_t)account, 1, UNIT));
    return status_number(fixture, "checks_waiting") - before;
}

static void get_quarantined(Fixture *fixture, int64_t account) {
    fixture->account = account;
    for (int i = 0; i < 3; i++)
        break_down(fixture, fixture_take(fixture, (uint64_t)account, 1, UNIT));
    assert_int_equal(refusal(fixture, (uint64_t)account).kind, ERROR_FORBIDDEN);
}

// The operator has asked for work, so no account here takes a second run from its own link.
TEST(a_quarantine_raises_the_share_of_second_runs_for_its_link_until_it_is_pardoned) {
    Fixture fixture = open_with_links(1000);
    break_down(&fixture, fixture_take(&fixture, 1, 1, UNIT));
    int64_t ann = join(&fixture, "forum", "ann");
    assert_true(picked_of(&fixture, ann, 10) == 5);
    get_quarantined(&fixture, join(&fixture, "forum", "eve"));
    assert_in_range(picked_of(&fixture, join(&fixture, "forum", "eve again"), 45), 5 + 10, 5 + 30);
    fixture_order(&fixture, "/v1/pardons", json_pack("{s:s}", "name", "eve"));
    assert_true(picked_of(&fixture, ann, 10) == 0);
    fixture_close(&fixture);
}

TEST(a_second_run_from_the_same_link_does_not_shield_a_convicted_account) {
    Fixture fixture = open_with_links(20);
    int64_t eve = join(&fixture, "forum", "eve"), twin = join(&fixture, "forum", "twin");
    assert_true(picked_of(&fixture, eve, 2) == 2);
    assert_true(picked_of(&fixture, twin, 2) == -2);
    fixture.account = eve;
    for (int i = 0; i < 3; i++) botch(&fixture, fixture_take(&fixture, (uint64_t)eve, 1, UNIT));
    assert_true(status_number(&fixture, "units_reopened") == 2);
    fixture_close(&fixture);
}

static double credit_of_first(Fixture *fixture, const char *key) {
    json_t *page;
    OK(page = fixture_post(fixture, "/v1/volunteers?after=1", NULL, &error));
    double value = reply_number(json_array_get(json_object_get(page, "volunteers"), 0), key);
    json_decref(page);
    return value;
}

// GIMPS gives 0.016968 * 2^(bits - 48) * 1680 / p for a bit level, which has 2^(bits - 2) / p
// values of k.
TEST(credit_is_in_ghz_days_leaves_the_week_and_goes_with_a_reopening) {
    Fixture fixture = open_with_links(10);
    int64_t ann = join(&fixture, "forum", "ann");
    picked_of(&fixture, ann, 2);
    const double early = status_number(&fixture, "work_done");
    pass_days(&fixture, 6);
    picked_of(&fixture, ann, 1);
    const double all = status_number(&fixture, "work_done"), unit = 0.016968 * 1680 / 0x1p46;
    assert_true(fabs(credit_of_first(&fixture, "week_ghz_days") / unit / all - 1) < 1e-3);
    pass_days(&fixture, 1);
    assert_true(fabs(credit_of_first(&fixture, "week_ghz_days") / unit / (all - early) - 1) < 1e-3);
    assert_true(fabs(credit_of_first(&fixture, "ghz_days") / unit / all - 1) < 1e-3);
    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "volunteer", "ann"));
    assert_true(credit_of_first(&fixture, "ghz_days") / unit < 1e-6);
    assert_true(credit_of_first(&fixture, "week_ghz_days") / unit < 1e-6);
    fixture_close(&fixture);
}

TEST(a_name_is_one_word_of_a_command) {
    static const char *const cases[][2] = {{"ann", "ann"},
                                           {"Ann O'Neil", "'Ann O'\\''Neil'"},
                                           {"$(reboot)", "'$(reboot)'"},
                                           {"--json", "-- --json"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text name = text_of("%s", cases[i][0]);
        assert_string_equal(name_quote(&name).text, cases[i][1]);
    }
}
