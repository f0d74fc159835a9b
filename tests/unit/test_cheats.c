// Measures how often a cheating worker is caught, and checks that an honest worker is never
// rejected. Each test is seeded.
#include <math.h>
#include <stdlib.h>

#include "tests/unit/coordinator_fixture.h"

// Imitates a worker that skips the start of each unit, or miscomputes scattered candidates. Either
// way it loses that share of its matches, but reports the right canary. Returns how many of the
// units are rejected.
static double count_caught(Job *job, double share, bool is_scattered, int units) {
    Random random = random_seeded(1);
    int caught = 0;
    for (Span unit = {job->line.begin, job->line.begin}; units--;) {
        unit = (Span){unit.end, job_cut(job, (Span){unit.end, job->line.end}, 4e4)};
        Challenge challenge;
        OK(job_challenge(job, unit, &random, &challenge, &error));
        Tally tally = scan(job, unit, (ScanOptions){.tags = challenge.tags});
        Point skipped = job_cut(job, unit, 4e4 * share);
        size_t kept = 0;
        for (size_t i = 0; i < tally.hits.count; i++)
            if (is_scattered ? random_fraction(&random) >= share
                             : !point_before(tally.hits.items[i].at, skipped))
                tally.hits.items[kept++] = tally.hits.items[i];
        tally.hits.count = kept;
        Judgement judgement;
        OK(judge_tally(job, unit, &challenge, &tally, &judgement, &error));
        caught += judgement.fault.kind != ERROR_NONE;
        judgement_clear(&judgement);
        tally_clear(&tally);
        challenge_clear(&challenge);
    }
    job_close(job);
    return caught;
}

// The share of units caught must be within four standard deviations of 1 - (1 - share)^15.
static void check_rate(Job *job, double share, bool is_scattered, int units) {
    double chance = 1 - pow(1 - share, 15), caught = count_caught(job, share, is_scattered, units);
    print_message("%g%% lost: caught in %g of %d units\n", 100 * share, caught, units);
    assert_true(fabs(caught - chance * units) <= 4 * sqrt(chance * (1 - chance) * units) + 0.5);
}

TEST(skipping_and_miscomputing_are_caught_at_the_promised_rates) {
    const double shares[] = {0.5, 0.1, 0.01};
    for (size_t i = 0; i < 2 * COUNT_OF(shares); i++)
        check_rate(mersenne_job("140000041", "bits", "75:76"), shares[i / 2], i % 2, rounds(400));
    check_rate(trimod_job("10^10^100", 1000000000, 2000000000, "23"), 0.1, false, rounds(150));
}

static double status_number(Fixture *fixture, const char *key) {
    return strtod(fixture_status(fixture, key).text, NULL);
}

// The candidates are below 2^64, where GMP takes half as long.
TEST(ten_thousand_honest_units_at_mixed_depths_give_no_rejection) {
    Fixture fixture = fixture_open(mersenne_spec("140000041", "bits", "62:63", false));
    fixture.check_share = 0.03;
    fixture_restart(&fixture);
    fixture.account = fixture_volunteer(&fixture, "honest");
    Job *job = mersenne_job("140000041", "bits", "62:63");
    Random random = random_seeded(2);
    for (uint64_t unit = 0; unit < 10000; unit++) {
        Lease lease = fixture_take(&fixture, unit % 7, 1, 21000);
        ScanOptions options = {.tags = lease.tags, .sieve_limit = 1U << random_below(&random, 11)};
        Result result = {lease.key, lease.span.end, scan(job, lease.span, options), 1, {""}};
        assert_string_equal(fixture_report(&fixture, &result).text, "accepted");
        result_clear(&result);
        lease_clear(&lease);
    }
    assert_status(&fixture, "ringers_found", "150000");
    // Second runs are queued for 3% of the units, and for the volunteer's first 5.
    assert_in_range(status_number(&fixture, "checks_waiting"), 305 - 70, 305 + 70);
    job_close(job);
    fixture_close(&fixture);
}

TEST(hiding_factors_is_caught_in_the_share_of_units_that_is_run_again) {
    Fixture fixture = fixture_open(mersenne_spec("1e6:2e6", "k", "1:1000", false));
    fixture.check_share = 0.25;
    fixture_restart(&fixture);
    int64_t honest = fixture_volunteer(&fixture, "honest");
    fixture.account = fixture_volunteer(&fixture, "hider");
    const int units = 400;
    for (int unit = 0; unit < units; unit++) {
        Lease lease = fixture_take(&fixture, 1, 1, 6e5);
        Result result = fixture_scan(&lease, lease.span.end);
        HitList *hits = &result.tally.hits;
        size_t kept = 0;
        for (size_t i = 0; i < hits->count; i++)
            if (hits->items[i].value) hits->items[kept++] = hits->items[i];
        assert_true(kept < hits->count);
        hits->count = kept;
        assert_string_equal(fixture_report(&fixture, &result).text, "accepted");
        result_clear(&result);
        lease_clear(&lease);
    }
    fixture.account = honest;
    double waiting = status_number(&fixture, "checks_waiting");
    for (int unit = 0; unit < waiting; unit++) {
        Lease lease = fixture_take(&fixture, 2, 1, 1e7);
        assert_string_equal(fixture_finish(&fixture, &lease).text, "accepted");
    }
    double caught = status_number(&fixture, "units_reopened");
    print_message("caught in %g of %d units\n", caught, units);
    assert_true(caught == waiting && fabs(caught - 0.25 * units) < 35);
    fixture_close(&fixture);
}
