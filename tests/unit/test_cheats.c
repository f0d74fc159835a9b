// Measures how often a cheating worker is caught, and checks that an honest worker is never
// rejected. Each test is seeded.
#include <math.h>
#include <string.h>

#include "tests/unit/misbehaviour.h"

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

// Three volunteers take turns, at mixed sieve depths. A worker that is interrupted hands in a
// prefix, drops the lease that it had fetched ahead, and starts a new session. The candidates are
// below 2^64, where GMP takes half as long.
TEST(ten_thousand_honest_units_with_interruptions_cost_no_blame_and_few_second_runs) {
    enum { VOLUNTEERS = 3, UNITS = 10000, UNIT = 21000, AS_NEWCOMERS = 60 };
    Fixture fixture = fixture_open(mersenne_spec("140000041", "bits", "62:63", false));
    fixture.check_share = 0.03;
    fixture_restart(&fixture);
    int64_t accounts[VOLUNTEERS];
    uint64_t sessions[VOLUNTEERS] = {0};
    for (int i = 0; i < VOLUNTEERS; i++)
        accounts[i] = fixture_volunteer(&fixture, text_of("v%d", i).text);
    Job *job = mersenne_job("140000041", "bits", "62:63");
    Random random = random_seeded(2);
    double first_checked = 0;
    for (uint64_t unit = 0; unit < UNITS; unit++) {
        const uint64_t who = unit % VOLUNTEERS;
        fixture.account = accounts[who];
        TestWorker device = fixture_worker(who, sessions[who], UNIT);
        Lease lease, ahead;
        assert_true(fixture_lease(&fixture, &device, &lease));
        if (unit == AS_NEWCOMERS) first_checked = status_number(&fixture, "work_checked");
        if (unit % 50 == 49) {
            assert_true(fixture_lease(&fixture, &device, &ahead));
            lease_clear(&ahead), sessions[who]++;
            Text outcome = interrupt(&fixture, lease, random_fraction(&random));
            assert_true(!strcmp(outcome.text, "accepted") || !strcmp(outcome.text, "unproven"));
            continue;
        }
        ScanOptions options = {.tags = lease.tags, .sieve_limit = 1U << random_below(&random, 11)};
        Result result = {lease.key, lease.span.end, scan(job, lease.span, options), .seconds = 1};
        assert_string_equal(fixture_report(&fixture, &result).text, "accepted");
        result_clear(&result);
        lease_clear(&lease);
    }
    assert_status(&fixture, "units_rejected", "0");
    assert_status(&fixture, "units_reopened", "0");
    assert_true(status_number(&fixture, "checks_waiting") < 5);
    double again = status_number(&fixture, "work_checked") - first_checked,
           share = again / (again + status_number(&fixture, "work_done"));
    print_message("second runs were %.2f%% of the work\n", 100 * share);
    assert_true(share > 0.025 && share < 0.05);
    job_close(job);
    fixture_close(&fixture);
}

TEST(hidden_factors_are_looked_for_in_a_share_of_units_and_one_reopens_them_all) {
    Fixture fixture = fixture_open(mersenne_spec("1e6:2e6", "k", "1:1000", false));
    fixture.check_share = 0.25;
    fixture_restart(&fixture);
    int64_t honest = fixture_volunteer(&fixture, "honest");
    fixture.account = fixture_volunteer(&fixture, "hider");
    const int units = 200;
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
    print_message("%g of %d units wait for a second run\n", waiting, units);
    assert_true(fabs(waiting - 0.25 * units) < 25);
    assert_string_equal(finish(&fixture, fixture_take(&fixture, 2, 1, 1e7)).text, "accepted");
    fixture_wait(&fixture, 1);
    assert_true(status_number(&fixture, "units_reopened") == units);
    fixture_close(&fixture);
}
