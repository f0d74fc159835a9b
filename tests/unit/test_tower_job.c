// Tests the coordinator's half of the trimod search: counting primes, cutting, ringers, judging,
// and the ledger's record of each offset's smallest factor.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/primes.h"
#include "searches/trimod/trimod.h"
#include "tests/unit/coordinator_fixture.h"

static uint64_t count(uint64_t begin, uint64_t end) {
    uint64_t primes;
    OK(prime_count(begin, end, &primes, &error));
    return primes;
}

TEST(primes_are_counted_alike_by_testing_sieving_and_primecount) {
    assert_int_equal(count(0, 1000000000), 50847534);
    assert_int_equal(count(100000000000, 1000000000000), 37607912018 - 4118054813);
    assert_int_equal(count(UINT64_MAX - 100, UINT64_MAX), 3);
    // Each of these is prime, so an end that is one off shows.
    const uint64_t ends[] = {2,          3,          1000003,    1000033,   999999937,
                             1000000007, 1000000009, 1000100009, 2147483647};
    for (size_t i = 1; i < COUNT_OF(ends); i++) {
        assert_true(prime_test(ends[i]));
        assert_int_equal(count(0, ends[i - 1]) + count(ends[i - 1], ends[i]), count(1, ends[i]));
        assert_int_equal(count(0, ends[i] + 1), count(0, ends[i]) + 1);
    }
}

TEST(work_is_about_the_number_of_primes_and_a_cut_has_about_its_work) {
    Job *job = trimod_job("10^^10", 0, 1000000000000, "23");
    assert_true(fabs(job_work(job, job->line) / 37607912018 - 1) < 1e-4);
    Span unit = {{1000000000, 0}, job->line.end};
    unit.end = job_cut(job, unit, 1e8);
    assert_true(fabs((double)true_canary(job, unit) / 1e8 - 1) < 1e-3);
    job_close(job);
}

TEST(a_unit_is_limited_only_where_its_primes_must_be_sieved) {
    Job *job = trimod_job("10^^10", 9900000000000000, (u128)1 << 64, "23");
    assert_true(job_cut(job, job->line, 1e12).row > 9930000000000000);
    Span high = {{1ULL << 60, 0}, job->line.end};
    assert_int_equal(job_cut(job, high, 1e12).row, high.begin.row + (1ULL << 32));
    job_close(job);
}

TEST(the_units_of_a_wide_window_tile_it_and_each_fits_a_result) {
    Job *job = trimod_job("10^^10", 0, 3000000, "-5e4:5e4");
    double work = 0;
    u128 canary = 0;
    size_t units = 0;
    for (Span rest = job->line; !span_is_empty(rest); units++) {
        Span unit = {rest.begin, job_cut(job, rest, 1e9)};
        assert_false(span_is_empty(unit));
        Tally tally = scan(job, unit, (ScanOptions){.tags.width = 64});
        assert_true(tally.hits.count < RESULT_MAX_HITS * 3 / 5);
        assert_u128_equal(tally.canary, true_canary(job, unit));
        canary += tally.canary, work += job_work(job, unit);
        tally_clear(&tally);
        rest.begin = unit.end;
    }
    assert_u128_equal(canary, 216816);
    assert_true(units < 120 && fabs(work / job_work(job, job->line) - 1) < 1e-3);
    job_close(job);
}

TEST(a_span_gets_fifteen_prime_ringers_whose_tags_match_about_a_hundred_others) {
    Random random = random_seeded(1);
    const uint64_t begins[] = {0, 1000000, 1000000000000, 1ULL << 55};
    for (size_t i = 0; i < COUNT_OF(begins); i++) {
        Job *job = trimod_job("10^^10", begins[i], begins[i] + 2000000, "23");
        Challenge challenge;
        OK(job_challenge(job, job->line, &random, &challenge, &error));
        assert_int_equal(challenge.ringers.count, 15);
        for (size_t n = 0; n < 15; n++) assert_true(prime_test(challenge.ringers.items[n].at.row));
        Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
        assert_in_range(tally.hits.count, 50, 250);
        tally_clear(&tally);
        challenge_clear(&challenge);
        job_close(job);
    }
}

static Error fault_of(const Job *job, const Challenge *challenge, const Tally *tally) {
    Judgement judgement;
    OK(judge_tally(job, job->line, challenge, tally, &judgement, &error));
    judgement_clear(&judgement);
    return judgement.fault;
}

#define assert_fault(fault, words) assert_non_null(strstr((fault).message, words))

TEST(the_judge_names_each_kind_of_wrong_tally) {
    Random random = random_seeded(2);
    Job *job = trimod_job("10^^10", 0, 100000, "20:30");
    Challenge challenge;
    OK(job_challenge(job, job->line, &random, &challenge, &error));
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
    assert_int_equal(fault_of(job, &challenge, &tally).kind, ERROR_NONE);
    tally.canary--;
    assert_fault(fault_of(job, &challenge, &tally), "canary");
    tally.canary++;
    tally.hits.count /= 2;
    assert_fault(fault_of(job, &challenge, &tally), "a ringer is missing");
    tally_clear(&tally);

    // 139 divides the fourth number, so the first is 136 modulo 139. 39 divides the fourth too.
    const struct {
        Hit hit;
        const char *words;
    } lies[] = {{{{139, 4}, 136}, "a ringer is missing"},  {{{139, 5}, 136}, "does not recompute"},
                {{{139, 5}, 135}, "does not recompute"},   {{{139, 4}, 0}, "does not recompute"},
                {{{139, 143}, 136}, "not a candidate"},    {{{39, 4}, 36}, "not a candidate"},
                {{{400109, 4}, 400106}, "not a candidate"}};
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        Hit hit = lies[i].hit;
        assert_fault(fault_of(job, &challenge, &(Tally){{&hit, 1, 1}, 0}), lies[i].words);
    }
    challenge_clear(&challenge);
    job_close(job);
}

TEST(in_a_small_span_a_hidden_factor_is_caught) {
    Random random = random_seeded(3);
    Job *job = trimod_job("10^^10", 18000, 18500, "23");
    Challenge challenge;
    OK(job_challenge(job, job->line, &random, &challenge, &error));
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
    size_t kept = 0;
    for (size_t i = 0; i < tally.hits.count; i++)
        if (tally.hits.items[i].at.row != 18301) tally.hits.items[kept++] = tally.hits.items[i];
    tally.hits.count = kept;
    assert_fault(fault_of(job, &challenge, &tally), "a ringer is missing");
    tally_clear(&tally);
    challenge_clear(&challenge);
    job_close(job);
}

TEST(a_result_must_list_the_factors_that_its_matches_show) {
    Job *job = trimod_job("10^^10", 300000, 500000, "23");
    Challenge challenge = {.tags.width = 64};
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
    assert_int_equal(tally.hits.count--, 2); // 400109 as a match, and then as a factor
    assert_fault(fault_of(job, &challenge, &tally), "a factor that its own hits show is missing");
    tally_clear(&tally);
    job_close(job);
}

static Text smallest_factors(Fixture *fixture) {
    json_t *reply, *entry;
    OK(reply = fixture_post(fixture, "/v1/smallest-factors?job=1", NULL, &error));
    Text text = {""};
    size_t i;
    json_array_foreach (json_object_get(reply, LIST_SMALLEST), i, entry)
        text =
            text_of("%s%s:%s/%lld ", text.text, json_string_value(json_object_get(entry, "offset")),
                    json_string_value(json_object_get(entry, "factor")),
                    json_integer_value(json_object_get(entry, "factor_count")));
    json_decref(reply);
    return text;
}

TEST(a_window_keeps_each_offsets_smallest_factor_in_whatever_order_units_come) {
    Fixture fixture = fixture_open(trimod_spec("10^^10", "7:20000", "20:30"));
    TestWorker device = fixture_worker(1, 1, 100);
    Lease first;
    assert_true(fixture_lease(&fixture, &device, &first));
    for (Lease lease;;) {
        TestWorker other = fixture_worker(2, 1, 500);
        if (!fixture_lease(&fixture, &other, &lease)) break;
        assert_string_equal(fixture_finish(&fixture, &lease).text, "accepted");
    }
    assert_string_equal(smallest_factors(&fixture).text,
                        "23:673/2 24:1039/1 27:2131/2 28:12329/1 29:1171/1 ");
    fixture_restart(&fixture);
    assert_string_equal(fixture_finish(&fixture, &first).text, "accepted");
    assert_string_equal(smallest_factors(&fixture).text,
                        "21:11/1 23:13/4 24:7/2 26:31/2 27:37/5 28:12329/1 29:19/3 ");
    assert_non_null(strstr(fixture_status(&fixture, "offsets").text,
                           "{\"count\":\"10\",\"first_without_factor\":[\"20\",\"22\",\"25\"],"
                           "\"searched\":[{\"below\":\"20000\",\"from\":\"7\"}],"
                           "\"without_factor\":\"3\""));
    assert_string_equal(fixture_status(&fixture, "factor_count").text, "18");
    fixture_close(&fixture);
}

// The search alone would let the second unit run to the job's end.
TEST(units_shrink_after_a_crowded_result_and_grow_again) {
    Fixture fixture = fixture_open(trimod_spec("10^^10", "0:1e12", "0:2000"));
    TestWorker device = fixture_worker(1, 1, 1e11);
    uint64_t lengths[4];
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        Lease lease;
        assert_true(fixture_lease(&fixture, &device, &lease));
        lengths[i] = lease.span.end.row - lease.span.begin.row;
        assert_true(lengths[i] < 1000000);
        assert_string_equal(fixture_finish(&fixture, &lease).text, "accepted");
    }
    assert_true(lengths[1] < 3 * lengths[0] && lengths[3] > 20 * lengths[1]);
    fixture_close(&fixture);
}
