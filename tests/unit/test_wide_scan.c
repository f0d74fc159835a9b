// Tests the Fermat and double Mersenne searches on the device under test: against factors that were
// found elsewhere, and against a plain loop on GMP. It also tests their jobs and their plans.
#include <stdlib.h>
#include <string.h>

#include "searches/map.h"
#include "searches/matches.h"
#include "searches/table.h"
#include "searches/wide/wide.h"
#include "tests/unit/support.h"

static Job *wide_job(const char *search, const char *rows, const char *key, const char *range) {
    json_t *spec = json_pack("{s:s, s:[s], s:s}", "search", search, "exponents", rows, key, range);
    Job *job;
    OK(job = job_open(searches_all(), spec, &error));
    json_decref(spec);
    return job;
}

static Job *window(const char *search, uint64_t row, u128 begin, u128 end) {
    return wide_job(search, number_text(row).text, "k",
                    text_of("%s:%s", number_text(begin).text, number_text(end).text).text);
}

static bool is_on_gpu(void) {
    return test_device().is_gpu;
}

static const char *entry_text(const Finding *finding, const char *key) {
    return json_string_value(json_object_get(finding->entry, key));
}

// The factor must be found as the first candidate of a window, as the last, and in between. It must
// not be found just outside.
static void check_factor(const char *search, Point at, const char *number, const mpz_t q,
                         Random *random) {
    const u128 k = at.column, margin = is_on_gpu() ? 10000000 : 20000, narrow = margin / 100;
    const u128 before = random_below(random, LESSER(k, margin)),
               after = random_below(random, margin);
    const u128 windows[][2] = {{k - before, k + 1 + after},
                               {k, k + narrow},
                               {k - LESSER(k - 1, narrow), k + 1},
                               {k + 1, k + 10},
                               {k - LESSER(k - 1, 10), k}};
    Text digits;
    gmp_snprintf(digits.text, sizeof digits.text, "%Zd", q);
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        Job *job = window(search, at.row, windows[i][0], windows[i][1]);
        FindingList found = scan_and_judge(job, NULL, random);
        size_t times = 0;
        for (const Finding *finding = found.items; finding < found.items + found.count; finding++)
            times += !strcmp(entry_text(finding, "factor"), digits.text) &&
                     !strcmp(entry_text(finding, "number"), number) && point_equal(finding->at, at);
        if (times != (i < 3))
            fail_msg("%s found %s %zu times", job->title.text, digits.text, times);
        findings_clear(&found);
        job_close(job);
    }
}

static void check_fermat_table(VectorSet set) {
    FILE *file = open_vectors(set, "fermat_factors.csv");
    Random random = random_seeded(1);
    mpz_t m, k, n, q;
    mpz_inits(m, k, n, q, NULL);
    size_t count = 0;
    for (; gmp_fscanf(file, "%Zd,%Zd,%Zd", m, k, n) == 3; count++) {
        mpz_mul_2exp(q, k, mpz_get_ui(n));
        mpz_add_ui(q, q, 1);
        check_factor("fermat", (Point){mpz_get_ui(n), mpz_get_ui(k)},
                     text_of("2^2^%lu+1", mpz_get_ui(m)).text, q, &random);
    }
    assert_true(feof(file) && count > (set == VECTORS_FULL ? 80 : 10));
    mpz_clears(m, k, n, q, NULL);
    fclose(file);
}

static void check_double_mersenne_table(VectorSet set) {
    FILE *file = open_vectors(set, "double_mersenne_factors.csv");
    Random random = random_seeded(2);
    mpz_t p, q;
    mpz_inits(p, q, NULL);
    size_t count = 0;
    for (; gmp_fscanf(file, "%Zd,%Zd", p, q) == 2; count++) {
        const uint64_t row = mpz_get_ui(p);
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the row is a prime
        const Point at = {row, number_from_mpz(q) / 2 / u128_ones((unsigned)row)};
        check_factor("double-mersenne", at, text_of("MM%lu", mpz_get_ui(p)).text, q, &random);
    }
    assert_true(feof(file) && count > (set == VECTORS_FULL ? 8 : 3));
    mpz_clears(p, q, NULL);
    fclose(file);
}

TEST(the_sample_of_known_factors_is_found_anywhere_in_a_window) {
    check_fermat_table(VECTORS_SAMPLE);
    check_double_mersenne_table(VECTORS_SAMPLE);
}

TEST(every_known_factor_is_found_anywhere_in_a_window) {
    check_fermat_table(VECTORS_FULL);
    check_double_mersenne_table(VECTORS_FULL);
}

// Returns the m for which q is a proper prime factor of 2^2^m + 1, or -1.
static int plain_fermat_index(const mpz_t q, uint64_t n) {
    mpz_t x, sum;
    mpz_init_set_ui(x, 2);
    mpz_init(sum);
    int found = -1;
    for (int m = 0; m <= (int)n && found < 0; m++) {
        mpz_add_ui(sum, x, 1);
        if (!mpz_cmp(sum, q)) found = m;
        mpz_mul(x, x, x);
        mpz_mod(x, x, q);
    }
    mpz_clears(x, sum, NULL);
    const bool is_the_number = found >= 0 && found < 6 && !mpz_cmp_ui(q, (1UL << (1 << found)) + 1);
    return found >= 0 && !is_the_number && mpz_probab_prime_p(q, 20) ? found : -1;
}

// The range holds 17, 257 and 65537, the product 641 * 257, and 2^32 + 1 and 2^64 + 1 themselves.
TEST(small_rows_give_exactly_what_a_plain_loop_finds) {
    const uint64_t rows_end = 70, k_end = 3000;
    Random random = random_seeded(3);
    Job *job = wide_job("fermat", "2:70", "k", "1:3000");
    FindingList found = scan_and_judge(job, NULL, &random);
    mpz_t q;
    mpz_init(q);
    size_t next = 0;
    for (uint64_t n = 2; n < rows_end; n++)
        for (uint64_t k = 1; k < k_end; k += 2) {
            mpz_set_ui(q, k);
            mpz_mul_2exp(q, q, n);
            mpz_add_ui(q, q, 1);
            const int m = plain_fermat_index(q, n);
            if (m < 0) continue;
            assert_true(next < found.count && point_equal(found.items[next].at, (Point){n, k}));
            assert_string_equal(entry_text(&found.items[next++], "number"),
                                text_of("2^2^%d+1", m).text);
        }
    assert_true(next == found.count && next > 15);
    mpz_clear(q);
    findings_clear(&found);
    job_close(job);
}

// A sieve may leave such a product, so the coordinator must not take it for a factor either.
TEST(a_product_of_factors_is_no_factor) {
    const struct {
        const char *search;
        Point at;
    } products[] = {
        {"fermat", {7, (641 * 257 - 1) >> 7}},
        {"fermat", {32, 1}},
        {"double-mersenne", {17, ((u128)231733529 * 64296354767 - 1) / ((u128)2 * 131071)}},
    };
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        const Point at = products[i].at;
        Job *job = window(products[i].search, at.row, at.column, at.column + 1);
        Tally tally =
            scan(job, job->line, (ScanOptions){.tags = tags_for_all(), .sieve_limit = 13});
        assert_true(tally.canary == 1 && !tally.hits.count);
        FindingList found = {0};
        OK(job->search->ringers->verify(job, &(Tags){.width = 64}, (Hit){at, 0}, &found, &error));
        assert_int_equal(found.count, 0);
        job_close(job);
    }
}

// Returns the residue of the candidate k m + 1, by inverting the forward power.
static uint64_t plain_residue(const mpz_t m, const mpz_t q) {
    mpz_t power, exponent;
    mpz_init_set_ui(power, 2);
    mpz_init(exponent);
    mpz_divexact_ui(exponent, m, 2);
    mpz_powm(power, power, exponent, q);
    mpz_invert(power, power, q);
    const uint64_t residue = mpz_get_ui(power) - 1;
    mpz_clears(power, exponent, NULL);
    return residue;
}

static Tally plain_tally(bool is_fermat, Row row) {
    Tally tally = {0};
    mpz_t m, q;
    mpz_inits(m, q, NULL);
    mpz_ui_pow_ui(m, 2, row.p + !is_fermat);
    mpz_sub_ui(m, m, is_fermat ? 0 : 2);
    for (u128 k = row.k_begin; k < row.k_end; k++) {
        mpz_mul_ui(q, m, (uint64_t)k);
        mpz_add_ui(q, q, 1);
        const unsigned long rest = mpz_fdiv_ui(q, 8);
        if ((is_fermat ? k % 2 == 0 : rest != 1 && rest != 7) || mpz_gcd_ui(NULL, q, 1155) != 1)
            continue;
        tally.canary++;
        if (mpz_probab_prime_p(q, 1))
            OK(hits_add(&tally.hits, (Hit){{row.p, k}, plain_residue(m, q)}, &error));
    }
    mpz_clears(m, q, NULL);
    return tally;
}

// The window is longer than the wheel, and the sieve is deep enough to hold some of the candidates.
static void check_tally(const char *search, uint64_t row, u128 end) {
    const Row range = {row, end - LESSER(end - 1, 5000), end};
    Job *job = window(search, row, range.k_begin, range.k_end);
    Tally expected = plain_tally(!strcmp(search, "fermat"), range);
    Tally tally = scan(job, job->line, (ScanOptions){.tags = tags_for_all(), .sieve_limit = 30000});
    assert_tallies_equal(&tally, &expected);
    assert_u128_equal(true_canary(job, job->line), expected.canary);
    tally_clear(&tally), tally_clear(&expected);
    job_close(job);
}

TEST(every_prime_and_its_residue_is_as_in_a_plain_loop) {
    const uint64_t fermat_rows[] = {2, 3, 8, 31, 64, 129, 224, 260}, exponents[] = {7, 31, 127};
    for (size_t i = 0; i < COUNT_OF(fermat_rows); i++) {
        check_tally("fermat", fermat_rows[i], 5001);
        check_tally("fermat", fermat_rows[i], (u128)1 << LESSER(64, 288 - fermat_rows[i]));
    }
    check_tally("fermat", 287, 2);
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        check_tally("double-mersenne", exponents[i], 5001);
        check_tally("double-mersenne", exponents[i], (u128)1 << 64);
    }
}

TEST(any_split_and_any_sieve_give_the_same_tally) {
    Random random = random_seeded(4);
    const unsigned deepest = is_on_gpu() ? 26 : 22;
    check_splits(
        wide_job("fermat", "60", "k", is_on_gpu() ? "1e15:1000010e9" : "1e15:1000000005e6"),
        &random, 8, deepest);
    check_splits(wide_job("fermat", "5:40", "k", is_on_gpu() ? "1:1e8" : "1:1e5"), &random, 8,
                 deepest);
    check_splits(wide_job("double-mersenne", "13:20", "bits", is_on_gpu() ? "1:48" : "1:35"),
                 &random, 8, deepest);
}

// The coordinator holds a result to this count, so an honest one must be near it. In the lowest
// rows that are counted, the residues are least like random numbers.
TEST(chance_matches_come_as_often_as_foreseen) {
    const char *const jobs[][3] = {{"fermat", "13", "1e15:1000000001e6"},
                                   {"fermat", "64", "1:1e6"},
                                   {"double-mersenne", "13", "1e18:1000000000001e6"}};
    Random random = random_seeded(5);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        Job *job = wide_job(jobs[i][0], jobs[i][1], "k", jobs[i][2]);
        double found = 0, expected = 0;
        for (int round = 0; round < 5; round++) {
            Challenge challenge;
            OK(job_challenge(job, job->line, &random, &challenge, &error));
            assert_int_equal(challenge.ringers.count, FULL_RINGERS);
            Tally tally = scan(job, job->line, (ScanOptions){.tags = challenge.tags});
            ChanceMatches matches =
                matches_by_chance(job, job->line, &challenge.tags, &tally, FULL_RINGERS);
            found += matches.found, expected += matches.expected;
            tally_clear(&tally), challenge_clear(&challenge);
        }
        if (!(expected > 250 && found > 0.8 * expected && found < 1.2 * expected))
            fail_msg("%s: %g matches, where %g were foreseen", job->title.text, found, expected);
        job_close(job);
    }
}

static bool is_candidate(const Job *job, Point at) {
    return job->search->reuse->is_candidate(job, at);
}

static bool is_donated(const DonorList *donors, Point at, bool must_be_used) {
    for (const Donor *donor = donors->items; donor < donors->items + donors->count; donor++)
        if (span_holds(donor->span, at) && is_candidate(donor->scan, at) &&
            (donor->is_used || !must_be_used))
            return true;
    return false;
}

enum { FIRST_ROW = 10, ROWS = 4, COLUMNS = 40 };

static Job *random_job(Random *random) {
    const unsigned row = FIRST_ROW + (unsigned)random_below(random, ROWS),
                   k = 1 + (unsigned)random_below(random, COLUMNS / 2);
    return wide_job(
        "fermat",
        text_of("%u:%u", row, row + 1 + (unsigned)random_below(random, FIRST_ROW + ROWS - row))
            .text,
        "k", text_of("%u:%u", k, k + 1 + (unsigned)random_below(random, COLUMNS / 2)).text);
}

static void check_plan(const Job *job, const DonorList *donors, const Plan *plan) {
    for (uint64_t row = FIRST_ROW; row < FIRST_ROW + ROWS; row++)
        for (Point at = {row, 0}; at.column <= COLUMNS; at.column++)
            if (span_holds(plan->span, at) && is_candidate(job, at))
                assert_true(plan->kind == PLAN_COVERED ? is_donated(donors, at, true)
                                                       : !is_donated(donors, at, false));
}

TEST(plans_cover_what_was_searched_and_lease_the_rest) {
    Random random = random_seeded(6);
    int kinds[PLAN_LATER + 1] = {0};
    for (int round = 0; round < rounds(300); round++) {
        Job *job = random_job(&random);
        Donor items[4] = {0};
        DonorList donors = {items, COUNT_OF(items), COUNT_OF(items)};
        for (Donor *donor = items; donor < items + donors.count; donor++) {
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference)
            donor->span = (donor->scan = random_job(&random))->line;
            const Point middle =
                job_cut(donor->scan, donor->span, (double)random_below(&random, COLUMNS));
            *(random_word(&random) % 2 ? &donor->span.begin : &donor->span.end) = middle;
        }
        Plan plan;
        for (Span rest = job->line; !span_is_empty(rest); rest.begin = plan.span.end) {
            const Span front = {rest.begin, job_cut(job, rest, 15)};
            OK(job->search->reuse->plan(job, &(PlanRequest){rest, front, &donors, NULL, 0, 15},
                                        &plan, &error));
            assert_true(point_equal(plan.span.begin, rest.begin) && !span_is_empty(plan.span));
            check_plan(job, &donors, &plan);
            kinds[plan.kind]++;
        }
        for (size_t i = 0; i < donors.count; i++) job_close(items[i].scan);
        job_close(job);
    }
    assert_true(kinds[PLAN_COVERED] > 100 && kinds[PLAN_WHOLE] > 100);
}

TEST(the_map_has_a_band_for_each_run_of_rows) {
    Job *job = wide_job("fermat", "30:221", "k", "1:641");
    Map *map;
    OK(map = map_open(job, &error));
    assert_int_equal(map->band_count, 20);
    assert_string_equal(map->bands[1].first.text, "40");
    assert_string_equal(map->bands[1].last.text, "49");
    static MapCells cells;
    map->cover(map, (Span){{40, 321}, {42, 0}}, &cells);
    for (size_t slice = 0; slice < map->slice_count; slice++)
        assert_true(cells.at[1][slice] == (slice < 32 ? 1 : 2) && cells.at[0][slice] == 0);
    free(map);
    job_close(job);
}
