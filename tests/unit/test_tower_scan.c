// Tests the trimod scan on the device under test, against whole big integers and against the
// coordinator's own arithmetic.
#include <stdlib.h>

#include "common/math/primes.h"
#include "searches/trimod/trimod.h"
#include "tests/unit/support.h"

static const char *const KERNELS[] = {"fp64", "int"};

// Draws a range of about 50 primes, often across a power of two that matters to a kernel.
static Range draw_range(Random *random) {
    const unsigned edges[] = {0, 32, 32, 36, 51, 52, 63, 64};
    unsigned pick = (unsigned)(random_word(random) % (2 * COUNT_OF(edges)));
    u128 middle = pick < COUNT_OF(edges) ? (u128)1 << edges[pick]
                                         : skewed(random, 10 + (unsigned)random_below(random, 55));
    if (pick == 4) middle -= 800; // This is the highest range that FP64 can take.
    return (Range){(uint64_t)(middle - LESSER(middle, 800)),
                   (uint64_t)LESSER(middle + 800, UINT64_MAX)};
}

static Text draw_offset(Random *random, int64_t *offset) {
    *offset = (int64_t)skewed(random, 1 + (unsigned)random_below(random, 63));
    if (random_word(random) % 2) *offset = -*offset - 1;
    return text_of("%lld", (long long)*offset);
}

// Returns each prime of the job, with its residue.
static HitList scan_residues(const Job *job, const char *kernel, uint32_t table_limit) {
    Tally tally =
        scan(job, job->line,
             (ScanOptions){.tags = tags_for_all(), .kernel = kernel, .sieve_limit = table_limit});
    HitList residues = {0};
    for (size_t i = 0; i < tally.hits.count; i++)
        if (!tally.hits.items[i].at.column) OK(hits_add(&residues, tally.hits.items[i], &error));
    assert_u128_equal(tally.canary, residues.count);
    assert_u128_equal(tally.canary, true_canary(job, job->line));
    tally_clear(&tally);
    return residues;
}

// Draws a tower of at most 2^18 bits, from the top down.
static Text draw_small_tower(Random *random, mpz_t value) {
    mpz_set_ui(value, 1 + random_word(random) % 200);
    Text text = number_text(mpz_get_ui(value));
    for (int tries = 0; tries < 4; tries++) {
        unsigned bits = random_word(random) % 4 ? 3 : 64;
        u128 base = skewed(random, 1 + (unsigned)random_below(random, bits));
        if (mpz_cmp_ui(value, (1 << 18) / u128_bits(base)) > 0) continue;
        mpz_ui_pow_ui(value, (uint64_t)base, mpz_get_ui(value));
        text = text_of("%s^%s", number_text(base).text, text.text);
    }
    return text;
}

TEST(small_towers_agree_with_their_whole_values) {
    Random random = random_seeded(1);
    mpz_t value, number;
    mpz_inits(value, number, NULL);
    size_t checked = 0;
    for (int round = 0; round < rounds(300); round++) {
        Text tower = draw_small_tower(&random, value);
        Range range = draw_range(&random);
        int64_t offset;
        Job *job =
            trimod_job(tower.text, range.begin, range.end, draw_offset(&random, &offset).text);
        mpz_set_si(number, offset);
        mpz_add(number, number, value);
        HitList found = scan_residues(job, KERNELS[round % 2], 0);
        for (const Hit *hit = found.items; hit < found.items + found.count; hit++, checked++) {
            uint64_t by_gmp;
            OK(trimod_residue(trimod_of(job), hit->at.row, &by_gmp, &error));
            if (hit->value != mpz_fdiv_ui(number, hit->at.row) || by_gmp != hit->value)
                fail_msg("%s: at %s", job->title.text, point_text(hit->at).text);
        }
        hits_clear(&found);
        job_close(job);
    }
    assert_true(checked > 10000);
    mpz_clears(value, number, NULL);
}

// In a^b^c^70 the kernels reduce c^70 by factoring p - 1, while GMP can use it whole.
TEST(towers_that_need_factoring_agree_with_their_whole_exponents) {
    Random random = random_seeded(2);
    mpz_t exponent, power, p;
    mpz_inits(exponent, power, p, NULL);
    for (int round = 0; round < rounds(6); round++) {
        unsigned a = 2 + (unsigned)random_below(&random, 29),
                 b = 2 + (unsigned)random_below(&random, 5);
        unsigned c = 2 + (unsigned)random_below(&random, 5);
        Range range = draw_range(&random);
        Job *job = trimod_job(text_of("%u^%u^%u^70", a, b, c).text, range.begin, range.end, "0");
        HitList found = scan_residues(job, KERNELS[round % 2], 0);
        mpz_ui_pow_ui(exponent, c, 70);
        for (const Hit *hit = found.items; hit < found.items + found.count; hit++) {
            // This uses Fermat's little theorem alone, with no factoring.
            mpz_set_ui(p, hit->at.row - 1), mpz_set_ui(power, b);
            mpz_powm(power, power, exponent, p);
            mpz_add(power, power, p);
            mpz_t base;
            mpz_init_set_ui(base, a), mpz_set_ui(p, hit->at.row);
            mpz_powm(power, base, power, p);
            mpz_clear(base);
            assert_int_equal(hit->value, mpz_get_ui(power));
        }
        assert_true(found.count > 5);
        hits_clear(&found);
        job_close(job);
    }
    mpz_clears(exponent, power, p, NULL);
}

static void check_against_coordinator(const char *tower, Range range, const char *kernel,
                                      uint32_t limit) {
    Job *job = trimod_job(tower, range.begin, range.end, "23");
    HitList found = scan_residues(job, kernel, limit);
    assert_true(found.count);
    for (const Hit *hit = found.items; hit < found.items + found.count; hit++) {
        uint64_t by_gmp;
        OK(trimod_residue(trimod_of(job), hit->at.row, &by_gmp, &error));
        if (by_gmp != hit->value) fail_msg("%s: at %s", job->title.text, point_text(hit->at).text);
    }
    hits_clear(&found);
    job_close(job);
}

TEST(tall_towers_agree_with_the_coordinator) {
    Random random = random_seeded(3);
    for (int round = 0; round < rounds(120); round++) {
        u128 base = 1 + skewed(&random, 1 + (unsigned)random_below(&random, round % 3 ? 5 : 63));
        unsigned height = 5 + (unsigned)random_below(&random, round % 2 ? 8 : 90);
        Text tower =
            text_of("%d^%d^%s^^%u", 2 + round % 13, 2 + round % 29, number_text(base).text, height);
        check_against_coordinator(tower.text, draw_range(&random), KERNELS[round / 2 % 2],
                                  (uint32_t)1 << (20 + round % 4));
    }
}

// Here p - 1 holds a high power, which has a long run-in and chain of periods; a square or a cube,
// whose parts are not coprime; many primes past trial division; parts beyond the table; or a
// composite that passes Fermat's test.
TEST(primes_with_awkward_predecessors_agree_with_the_coordinator) {
    const uint64_t parts[] = {1ULL << 40,
                              1ULL << 57,
                              205891132094649,
                              95367431640625,
                              953ULL * 953 * 953,
                              953ULL * 953 * 953 * 953 * 953,
                              65537ULL * 65537,
                              1009ULL * 1009 * 100003,
                              953ULL * 967 * 971 * 977 * 983,
                              16777259ULL * 16777259,
                              16777259ULL * 33554467,
                              1171ULL * 2341 * 3511,
                              2 * 4191181ULL * 4191181};
    const char *const towers[] = {"10^^10", "6^^100", "3^953^2^^7", "7^65537^3^^9"};
    for (size_t i = 0; i < 2 * COUNT_OF(parts) * COUNT_OF(towers); i++) {
        uint64_t part = parts[i / 2 % COUNT_OF(parts)], p = 1;
        do p += 2 * part;
        while (!prime_test(p));
        check_against_coordinator(towers[i / 2 / COUNT_OF(parts)], (Range){p, p + 1},
                                  KERNELS[i % 2], 1);
    }
}

TEST(a_small_tower_has_just_its_proper_prime_divisors) {
    Random random = random_seeded(4);
    Job *job = trimod_job("3^3", 0, 1000000, "-150:300");
    FindingList found = scan_and_judge(job, NULL, &random);
    size_t next = 0;
    for (long p = 2; p < 400; p++)
        for (long offset = -150; offset < 300 && prime_test((u128)p); offset++) {
            long n = labs(27 + offset);
            if (n <= p || n % p) continue;
            assert_true(next < found.count);
            const json_t *entry = found.items[next++].entry;
            assert_string_equal(json_string_value(json_object_get(entry, "number")),
                                text_of("3^3%+ld", offset).text);
            assert_u128_equal(finding_factor(&found.items[next - 1]), (u128)p);
        }
    assert_int_equal(next, found.count);
    assert_u128_equal(true_canary(job, job->line), 38); // That many primes go up to 326 / 2.
    findings_clear(&found);
    job_close(job);
}

TEST(the_published_factors_are_found) {
    const struct {
        const char *tower, *offset;
        uint64_t factor;
    } published[] = {{"10^10^100", "13", 1645318771},
                     {"10^10^100", "-8", 625392489737},
                     {"10^10^100", "-26", 43628661784403},
                     {"14^14^14", "13", 13990085729}};
    Random random = random_seeded(5);
    for (size_t i = 0; i < 2 * COUNT_OF(published); i++) {
        uint64_t p = published[i / 2].factor;
        Job *job =
            trimod_job(published[i / 2].tower, p - 1000000, p + 1000000, published[i / 2].offset);
        FindingList found = scan_and_judge(job, KERNELS[i % 2], &random);
        assert_int_equal(found.count, 1);
        assert_true(findings_have(&found, p, p));
        findings_clear(&found);
        job_close(job);
    }
}

TEST(any_split_of_a_span_gives_the_same_tally) {
    Random random = random_seeded(6);
    for (int round = 0; round < rounds(8); round++) {
        uint64_t begin = (uint64_t)skewed(&random, 24 + (unsigned)random_below(&random, 30));
        check_splits(
            trimod_job(round % 2 ? "10^^10" : "10^10^100", begin, begin + 1000000, "-1e4:1e4"),
            &random, 1, 23);
    }
    check_splits(trimod_job("10^^10", 0, 3000000, "-100:100"), &random, 1, 23);
    // This job is cut inside its rows.
    check_splits(trimod_job("2^^9", 0, 30, "-1e4:2e4"), &random, 1, 23);
    check_splits(trimod_job("5^^5", UINT64_MAX - 20000, (u128)1 << 64, "-2^63:-2^63+1e17"), &random,
                 1, 23);
}

// These spans put many windows on every stream, and use large sieving primes and tables up to the
// largest.
TEST(any_split_of_a_long_span_gives_the_same_tally) {
    skip_without_gpu();
    Random random = random_seeded(7);
    const uint64_t begins[] = {0, 68000000000, 1000000000000000, (1ULL << 51) - 500000000,
                               1ULL << 58};
    for (size_t i = 0; i < COUNT_OF(begins); i++)
        check_splits(
            trimod_job(i % 2 ? "3^^30" : "10^^10", begins[i], begins[i] + 1000000000, "-9:10"),
            &random, 20, 31);
    check_splits(trimod_job("10^10^100", 100000000000000, 100005000000000, "-1e7:1e7"), &random, 1,
                 1);
    check_splits(trimod_job("10^^10", UINT64_MAX - 200000000, (u128)1 << 64, "23"), &random, 28,
                 31);
}

TEST(a_short_scan_of_a_tower_passes_the_judge) {
    Random random = random_seeded(8);
    Job *job = trimod_job("10^^5", 100000000000, 100000020000, "-1e9:1e9");
    FindingList found = scan_and_judge(job, NULL, &random);
    assert_true(found.count > 5);
    findings_clear(&found);
    job_close(job);
}

TEST(a_full_hit_buffer_splits_the_span_and_drops_nothing) {
    Job *job = trimod_job("10^^10", 0, 1000000, "23");
    ScanOptions options = {.tags.width = 64, .hit_limit = 2};
    Tally tally = {0};
    Error full;
    assert_int_equal(
        TRIMOD_SCAN.scan(test_scanner(&TRIMOD), job, job->line, &options, &tally, &full),
        SCAN_FULL);
    tally = scan(job, job->line, options);
    assert_int_equal(tally.hits.count, 12); // Each of six factors matches the tag of 0 too.
    assert_u128_equal(tally.canary, 78498);
    tally_clear(&tally);
    HitList all = scan_residues(job, NULL, 0); // These are more than the real buffer holds.
    assert_int_equal(all.count, 78498);
    hits_clear(&all);
    job_close(job);

    job = trimod_job("10^^10", 2, 3, "0:400000"); // So are the hits of this one prime.
    tally = scan(job, job->line, (ScanOptions){.tags.width = 64});
    assert_int_equal(tally.hits.count, 200001);
    assert_u128_equal(tally.canary, 1);
    tally_clear(&tally);
    job_close(job);
}

TEST(a_cancelled_scan_says_so_and_leaves_the_scanner_sound) {
    Job *job = trimod_job("10^^10", 1000000000000, 2000000000000, "23");
    Flag cancel = {true};
    ScanOptions options = {.tags.width = 64, .cancel = &cancel};
    Tally tally = {0};
    Error none;
    assert_int_equal(job_scan(job, test_scanner(&TRIMOD), job->line, &options, &tally, &none),
                     SCAN_CANCELLED);
    job_close(job);
    check_against_coordinator("10^^10", (Range){1000000000000, 1000000002000}, NULL, 0);
}
