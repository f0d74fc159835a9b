// Tests the coordinator's half of the Mersenne search: specs, cutting, the canary, ringers and
// judging.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/primes.h"
#include "common/protocol/wire.h"
#include "searches/mersenne/mersenne.h"
#include "searches/table.h"
#include "tests/unit/support.h"

TEST(ways_of_writing_one_job_give_one_spec) {
    const char *const ways[] = {
        "{\"search\":\"mersenne\",\"exponents\":[\"11\",\"13\",\"17\",\"1009\"],\"bits\":\"1:30\"}",
        "{\"search\":\"mersenne\",\"exponents\":[\"M1,009\",\"m8:M19\"],\"bits\":\"0:3e1\"}",
        "{\"search\":\"mersenne\",\"exponents\":[\"13:18\",\"1e3:1010\",\"10:14\",\"13\"],\"bits\":"
        "\"1:30\"}",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Job *job;
        OK(job = job_open_text(searches_all(), ways[i], &error));
        char *spec = wire_dump(job->spec);
        assert_string_equal(spec, "{\"bits\":\"1:30\",\"exponents\":[\"11:18\",\"1009\"],"
                                  "\"search\":\"mersenne\",\"stop_after_factor\":false}");
        free(spec);
        job_close(job);
    }
}

TEST(the_canary_counts_the_open_candidates_between_exact_bit_levels) {
    for (uint64_t p = 3; p < 400; p = prime_first(p + 1, UINT64_MAX))
        for (unsigned from = 0; from < 22; from += 7) {
            u128 counted = 0, largest = p < 100 ? u128_ones((unsigned)p) / (2 * p + 1) : ~(u128)0;
            for (u128 q = 2 * p + 1; q < 1 << 22 && q <= largest; q += 2 * (u128)p)
                counted +=
                    q >> from && (q % 8 == 1 || q % 8 == 7) && q % 3 && q % 5 && q % 7 && q % 11;
            Job *job = mersenne_job(number_text(p).text, "bits", text_of("%u:22", from).text);
            assert_u128_equal(true_canary(job, job->line), counted);
            job_close(job);
        }
}

TEST(cuts_advance_and_their_canaries_and_work_add_up) {
    const char *const jobs[][3] = {{"2:300", "bits", "0:128"},
                                   {"140000041", "bits", "75:76"},
                                   {"2^64-400:2^64", "bits", "60:128"},
                                   {"1e6:1e6+20000", "k", "1:3"},
                                   {"1000:3000", "bits", "1:12"}};
    Random random = random_seeded(1);
    for (size_t i = 0; i < 2 * COUNT_OF(jobs); i++) {
        json_t *spec = mersenne_spec(jobs[i / 2][0], jobs[i / 2][1], jobs[i / 2][2], i % 2);
        Job *job;
        OK(job = job_open(searches_all(), spec, &error));
        double total = job_work(job, job->line), work = 0;
        u128 canary = 0;
        int cuts = 0;
        for (Span rest = job->line; !span_is_empty(rest); cuts++) {
            Span unit = {rest.begin, job_cut(job, rest, total * pow(random_fraction(&random), 12))};
            assert_true(!span_is_empty(unit) && !point_before(rest.end, unit.end));
            canary += true_canary(job, unit);
            work += job_work(job, unit);
            rest.begin = unit.end;
        }
        assert_u128_equal(canary, true_canary(job, job->line));
        assert_true(fabs(work - total) <= total * 1e-9);
        job_close(job);
        json_decref(spec);
    }
}

TEST(a_wide_jobs_estimate_is_close_to_the_sum_of_its_units) {
    Job *job = mersenne_job("1e6:3e6", "bits", "0:50");
    double sum = 0;
    for (Span rest = job->line; !span_is_empty(rest);) {
        Span unit = {rest.begin, job_cut(job, rest, 1e30)};
        sum += job_work(job, unit);
        rest.begin = unit.end;
    }
    assert_true(fabs(job_work(job, job->line) / sum - 1) < 0.01);
    job_close(job);
}

static Challenge draw(const Job *job, Random *random) {
    Challenge challenge;
    OK(job_challenge(job, job->line, random, &challenge, &error));
    return challenge;
}

TEST(ringers_are_prime_fill_the_slots_and_hide_among_chance_matches) {
    Job *job = mersenne_job("140000041", "k", "1e14:1e14+2e7");
    Random random = random_seeded(2);
    Challenge challenge = draw(job, &random);
    assert_int_equal(challenge.ringers.count, TAG_SLOTS - 1);
    for (const Hit *ringer = challenge.ringers.items;
         ringer < challenge.ringers.items + challenge.ringers.count; ringer++) {
        u128 q = 2 * ringer->at.column * 140000041 + 1;
        assert_true(span_holds(job->line, ringer->at) && prime_test(q));
        assert_int_equal(ringer->value, (uint64_t)(power_of_two(140000041, q) - 1));
    }
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
    assert_in_range(tally.hits.count, 60, 200);
    tally_clear(&tally);
    challenge_clear(&challenge);
    job_close(job);
}

TEST(some_ringers_guard_small_k) {
    Job *job = mersenne_job("140000041", "k", "1:2^48");
    Random random = random_seeded(3);
    int low = 0;
    for (int round = 0; round < 20; round++) {
        Challenge challenge = draw(job, &random);
        for (size_t i = 0; i < challenge.ringers.count; i++)
            low += challenge.ringers.items[i].at.column < 1 << 24;
        challenge_clear(&challenge);
    }
    assert_in_range(low, 20, 80);
    job_close(job);
}

// Just under 2^100, every residue of M127 ends in 27 ones.
TEST(regular_residues_do_not_flood_a_scan) {
    u128 edge = u128_ones(99) / 127;
    Job *job = mersenne_window(127, edge - 3000000, edge);
    Random random = random_seeded(4);
    Challenge challenge = draw(job, &random);
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
    assert_in_range(tally.hits.count, 0, 1000);
    tally_clear(&tally);
    challenge_clear(&challenge);
    job_close(job);
}

static Error fault_of(const Job *job, const Challenge *challenge, const Tally *tally,
                      size_t *findings) {
    Judgement judgement;
    OK(judge_tally(job, job->line, challenge, tally, &judgement, &error));
    *findings = judgement.findings.count;
    judgement_clear(&judgement);
    return judgement.fault;
}

TEST(skipping_a_tenth_is_caught_four_times_in_five) {
    Random random = random_seeded(5);
    int caught = 0;
    for (int round = 0; round < 400; round++) {
        u128 k = 1000000000 + random_below(&random, (u128)1 << 40);
        Job *job = mersenne_window(1000003, k, k + 100000);
        Challenge challenge = draw(job, &random);
        Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
        size_t findings;
        assert_int_equal(fault_of(job, &challenge, &tally, &findings).kind, ERROR_NONE);
        while (tally.hits.items[tally.hits.count - 1].at.column >= k + 90000) tally.hits.count--;
        caught += fault_of(job, &challenge, &tally, &findings).kind != ERROR_NONE;
        tally_clear(&tally);
        challenge_clear(&challenge);
        job_close(job);
    }
    assert_in_range(caught, 293, 342); // 400 (1 - 0.9^15) = 318, give or take three deviations
}

TEST(each_kind_of_wrong_tally_is_named_and_true_factors_survive_it) {
    Job *job = mersenne_job("10:20", "bits", "1:20"); // 23 and 89 divide M11
    Random random = random_seeded(6);
    Challenge challenge = draw(job, &random);
    Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
    size_t findings;
    assert_int_equal(fault_of(job, &challenge, &tally, &findings).kind, ERROR_NONE);

    tally.canary++;
    assert_non_null(strstr(fault_of(job, &challenge, &tally, &findings).message, "canary"));
    assert_int_equal(findings, 2);
    tally.canary--;

    Hit *last = &tally.hits.items[tally.hits.count - 1], right = *last;
    const struct {
        Hit hit;
        const char *fault;
    } wrong[] = {{{right.at, 0}, "does not recompute"},
                 {{right.at, right.value ^ 1 << 30}, "does not recompute"},
                 {{{15, 1}, 0}, "not a candidate"},   // 31 does divide M15
                 {{{11, 93}, 0}, "not a candidate"}}; // and so does M11 itself
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        *last = wrong[i].hit;
        assert_non_null(
            strstr(fault_of(job, &challenge, &tally, &findings).message, wrong[i].fault));
        assert_int_equal(findings, 2);
    }
    *last = right;

    // This leaves out 23.
    Tally hiding = {{tally.hits.items + 1, tally.hits.count - 1, 0}, tally.canary};
    assert_string_equal(fault_of(job, &challenge, &hiding, &findings).message,
                        "a ringer is missing");
    tally_clear(&tally);
    challenge_clear(&challenge);
    job_close(job);
}
