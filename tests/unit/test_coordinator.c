// Leases, results and the books, against a real ledger and a clock that the tests move.
#include <math.h>

#include "searches/mersenne/mersenne.h"
#include "tests/unit/coordinator_fixture.h"

#define FACTORS "1606289 3011791 23038185641" // of M100393, at k = 8, 15 and 114740

static Fixture open_usual(void) {
    return fixture_open(mersenne_spec("100393", "k", "1:400001", false));
}

static Text canary_of(const char *exponents, const char *key, const char *range) {
    Job *job = mersenne_job(exponents, key, range);
    Text canary = number_text(true_canary(job, job->line));
    job_close(job);
    return canary;
}

static void finish_usual(Fixture *fixture) {
    fixture_finish_job(fixture, 1e5);
    assert_status(fixture, "factors", FACTORS);
    assert_status(fixture, "canary", canary_of("100393", "k", "1:400001").text);
    fixture_close(fixture);
}

TEST(a_lost_reply_gives_the_same_lease_again) {
    Fixture fixture = open_usual();
    Lease first = fixture_take(&fixture, 1, 1, 1e5), again = fixture_take(&fixture, 1, 1, 5e4);
    assert_string_equal(first.key.text, again.key.text);
    assert_memory_equal(first.tags.slots, again.tags.slots, sizeof first.tags.slots);
    assert_status(&fixture, "units_leased", "1");
    lease_clear(&first);
    assert_string_equal(fixture_finish(&fixture, &again).text, "accepted");
    finish_usual(&fixture);
}

TEST(a_device_holds_a_limited_number_of_leases) {
    Fixture fixture = open_usual();
    TestWorker device = fixture_worker(1, 1, 1000);
    for (Lease lease; fixture_lease(&fixture, &device, &lease);) lease_clear(&lease);
    assert_int_equal(device.request.holding.count, WORKER_MAX_LEASES);
    assert_status(&fixture, "rate", "1000.0"); // the device counts once
    fixture_close(&fixture);
}

TEST(a_lease_lives_by_heartbeats_whatever_the_wall_clock_does) {
    Fixture fixture = open_usual();
    Lease lease = fixture_take(&fixture, 1, 1, 1e5);
    for (int beat = 0; beat < 5; beat++) {
        fixture.now.wall += (beat % 2 ? -30 : 30) * 86400L;
        fixture_wait(&fixture, FIXTURE_LEASE_SECONDS - 1);
        assert_true(fixture_heartbeat(&fixture, &lease));
    }
    fixture_wait(&fixture, FIXTURE_LEASE_SECONDS + 1);
    assert_false(fixture_heartbeat(&fixture, &lease));
    lease_clear(&lease);
    finish_usual(&fixture);
}

TEST(a_restarted_coordinator_gives_leases_a_full_period) {
    Fixture fixture = open_usual();
    Lease lease = fixture_take(&fixture, 1, 1, 1e5);
    fixture.now.steady += 3 * FIXTURE_LEASE_SECONDS;
    fixture_restart(&fixture);
    fixture_wait(&fixture, FIXTURE_LEASE_SECONDS - 1);
    assert_status(&fixture, "units_leased", "1");
    fixture_wait(&fixture, 2);
    assert_status(&fixture, "units_leased", "0");
    lease_clear(&lease);
    finish_usual(&fixture);
}

TEST(a_restarted_worker_gets_its_span_back_and_no_one_elses) {
    Fixture fixture = open_usual();
    Lease other = fixture_take(&fixture, 2, 1, 1e5), before = fixture_take(&fixture, 1, 1, 1e5),
          after = fixture_take(&fixture, 1, 2, 1e5);
    assert_true(point_equal(before.span.begin, after.span.begin) &&
                point_equal(before.span.end, after.span.end));
    assert_true(fixture_heartbeat(&fixture, &other) && !fixture_heartbeat(&fixture, &before));
    lease_clear(&before);
    fixture_finish(&fixture, &other);
    fixture_finish(&fixture, &after);
    finish_usual(&fixture);
}

TEST(a_late_result_counts_only_if_none_of_its_span_is_done) {
    for (int late_first = 0; late_first < 2; late_first++) {
        Fixture fixture = open_usual();
        Lease late = fixture_take(&fixture, 1, 1, 2e5);
        fixture_wait(&fixture, FIXTURE_LEASE_SECONDS + 1);
        Lease successor = fixture_take(&fixture, 2, 1, 5e4);
        assert_string_equal(fixture_finish(&fixture, late_first ? &late : &successor).text,
                            "accepted");
        assert_string_equal(fixture_finish(&fixture, late_first ? &successor : &late).text,
                            "superseded");
        assert_status(&fixture, "units_done", "1");
        assert_status(&fixture, "factors", FACTORS); // the third lies past the successor's span
        finish_usual(&fixture);
    }
}

TEST(a_repeated_result_counts_once_and_a_changed_one_is_refused) {
    Fixture fixture = open_usual();
    Lease lease = fixture_take(&fixture, 1, 1, 1e5);
    Result result = fixture_scan(&lease, lease.span.end);
    for (int time = 0; time < 3; time++) {
        assert_string_equal(fixture_report(&fixture, &result).text, "accepted");
        fixture_restart(&fixture);
    }
    assert_status(&fixture, "units_done", "1");
    result.tally.hits.count--;
    Error error;
    assert_null(fixture_post(&fixture, "/v1/results", result_write(&result), &error));
    assert_int_equal(error.kind, ERROR_CONFLICT);
    result_clear(&result);
    lease_clear(&lease);
    finish_usual(&fixture);
}

TEST(a_rejected_unit_is_given_out_again_and_its_factors_are_kept) {
    Fixture fixture = open_usual();
    Lease lease = fixture_take(&fixture, 1, 1, 1e5);
    Result result = fixture_scan(&lease, (Point){100393, 20000});
    Job *job = mersenne_job("100393", "k", "1:400001");
    result.reached = lease.span.end;
    result.tally.canary = true_canary(job, lease.span); // a cheat can work this out
    assert_string_equal(fixture_report(&fixture, &result).text, "rejected");
    assert_status(&fixture, "canary", "0");
    assert_status(&fixture, "units_rejected", "1");
    assert_status(&fixture, "factors", "1606289 3011791");
    job_close(job);
    result_clear(&result);
    lease_clear(&lease);
    finish_usual(&fixture);
}

TEST(a_prefix_counts_if_it_holds_enough_ringers) {
    const struct {
        u128 reached;
        const char *outcome;
    } cases[] = {{0, "released"}, {9, "unproven"}, {350000, "accepted"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Fixture fixture = open_usual();
        Lease lease = fixture_take(&fixture, 1, 1, 1e6);
        Result result = fixture_scan(&lease, (Point){100393, cases[i].reached});
        assert_string_equal(fixture_report(&fixture, &result).text, cases[i].outcome);
        assert_status(&fixture, "complete", "false");
        assert_status(&fixture, "units_leased", "0");
        result_clear(&result);
        lease_clear(&lease);
        finish_usual(&fixture);
    }
}

TEST(a_composite_divisor_yields_its_parts_apart_from_the_factors) {
    const char *const cases[][3] = {{"100393", "24e6:25e6", "1606289 3011791"},
                                    {"3321928619", "5842180456452000000:5842180456453000000",
                                     "797262868561 48684837137044687"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Fixture fixture = fixture_open(mersenne_spec(cases[i][0], "k", cases[i][1], true));
        fixture_finish_job(&fixture, 1e6);
        assert_status(&fixture, "factors", "");
        assert_status(&fixture, "other_factors", cases[i][2]);
        assert_status(&fixture, "canary", canary_of(cases[i][0], "k", cases[i][1]).text);
        fixture_close(&fixture);
    }
}

TEST(a_proof_of_primality_falls_with_the_work_that_it_rests_on) {
    Fixture fixture = fixture_open(mersenne_spec("31", "bits", "1:64", false));
    Lease first = fixture_take(&fixture, 1, 1, 100), second = fixture_take(&fixture, 2, 1, 1e5);
    fixture_finish(&fixture, &first), fixture_finish(&fixture, &second);
    assert_status(&fixture, "primes", "M31");
    fixture_order(&fixture, "/v1/reopenings", json_pack("{s:s}", "model", "model 1"));
    assert_status(&fixture, "primes", "");
    assert_status(&fixture, "complete", "false");
    fixture_finish_job(&fixture, 1e3);
    assert_status(&fixture, "primes", "M31");
    assert_status(&fixture, "canary", canary_of("31", "k", "1:748").text);
    fixture_close(&fixture);
}

TEST(a_number_is_prime_only_once_all_of_it_is_done) {
    Fixture fixture = fixture_open(mersenne_spec("31", "bits", "1:64", false));
    Lease first = fixture_take(&fixture, 1, 1, 100), second = fixture_take(&fixture, 2, 1, 1e5);
    fixture_finish(&fixture, &second);
    assert_status(&fixture, "primes", "");
    fixture_finish(&fixture, &first);
    assert_status(&fixture, "primes", "M31");
    assert_status(&fixture, "complete", "true");
    assert_status(&fixture, "canary", canary_of("31", "k", "1:748").text); // 2 * 747 * 31 < 2^15.5
    fixture_close(&fixture);
}

// Workers lease units of random sizes, and report, stop early, vanish or come late, in any order.
// Now and then the operator reopens the work of a third of them.
static void run_riot(Fixture *fixture, Random *random, double largest) {
    Lease out[12];
    size_t count = 0;
    for (uint64_t step = 0; step < 150; step++) {
        uint64_t action = random_word(random) % 10;
        TestWorker device = fixture_worker(step, 1, 1 + largest * pow(random_fraction(random), 4));
        if (action < 5 && count < COUNT_OF(out)) {
            count += fixture_lease(fixture, &device, &out[count]);
        } else if (action == 5) {
            fixture_wait(fixture, 0.6 * FIXTURE_LEASE_SECONDS);
        } else if (step % 23 == 22) {
            fixture_order(fixture, "/v1/reopenings",
                          json_pack("{s:s}", "model", text_of("model %d", (int)(action % 3)).text));
        } else if (count) {
            Lease *lease = &out[random_below(random, count)];
            Point reached = lease->span.end;
            if (action == 6) reached.column -= random_below(random, reached.column / 4 + 1);
            Result result = fixture_scan(lease, point_greater(reached, lease->span.begin));
            assert_string_not_equal(fixture_report(fixture, &result).text, "rejected");
            result_clear(&result);
            lease_clear(lease);
            *lease = out[--count];
        }
    }
    while (count) lease_clear(&out[--count]);
    fixture_wait(fixture, 2 * FIXTURE_LEASE_SECONDS);
    fixture_finish_job(fixture, 1e7);
}

TEST(the_answer_does_not_depend_on_how_units_are_cut_or_returned) {
    const char *const keys[] = {"canary", "factors", "primes"};
    Random random = random_seeded(1);
    for (int round = 0; round < rounds(6); round++) {
        bool stop = round % 2;
        Fixture calm = fixture_open(mersenne_spec("2:48", "bits", "1:25", stop));
        Fixture riot = fixture_open(mersenne_spec("2:48", "bits", "1:25", stop));
        fixture_finish_job(&calm, 1e9);
        assert_status(&calm, "primes", "M2 M3 M5 M7 M13 M17 M19 M31");
        assert_status(
            &calm, "factors",
            stop ? "23 47 233 223 13367 431 2351"
                 : "23 89 47 178481 233 1103 2089 223 13367 431 9719 2099863 2351 4513 13264529");
        run_riot(&riot, &random, round < 2 ? 2e3 : 3e5);
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            assert_status(&riot, keys[i], fixture_status(&calm, keys[i]).text);
        fixture_close(&calm);
        fixture_close(&riot);
    }
}
