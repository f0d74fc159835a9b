// Tests whole scans of the searches over q = 2kp +- 1 on the device under test. Every residue must
// be right, a span's ends must be exact, and the tallies of any split must add up.
#include "common/math/primes.h"
#include "kernels/backends.h"
#include "searches/mersenne/mersenne.h"
#include "tests/unit/support.h"

// A plain statement of a search's mathematics. `candidate` returns the candidate for k, or 0 if no
// factor can have that form.
typedef struct {
    const char *search;
    u128 (*candidate)(uint64_t p, u128 k);
    u128 (*residue)(uint64_t p, u128 q);
} Reference;

static u128 mersenne_candidate(uint64_t p, u128 k) {
    u128 q = 2 * k * p + 1;
    return q % 8 == 1 || q % 8 == 7 ? q : 0;
}

static u128 mersenne_residue(uint64_t p, u128 q) {
    return power_of_two(p, q) - 1;
}

static u128 wagstaff_candidate(uint64_t p, u128 k) {
    u128 q = 2 * k * p + 1;
    return q % 8 == 1 || q % 8 == 3 ? q : 0;
}

static u128 wagstaff_residue(uint64_t p, u128 q) {
    return q - 1 - power_of_two(p, q);
}

static u128 fibonacci_candidate(uint64_t n, u128 k) {
    u128 q = k % 2 ? 2 * k * n - 1 : 2 * k * n + 1;
    return (k % 2 ? q % 20 == 13 || q % 20 == 17 : q % 20 == 1 || q % 20 == 9) ? q : 0;
}

static const Reference OF_FIBONACCI = {"fibonacci", fibonacci_candidate, five_fibonacci};
static const Reference OF_MERSENNE = {"mersenne", mersenne_candidate, mersenne_residue};
static const Reference OF_WAGSTAFF = {"wagstaff", wagstaff_candidate, wagstaff_residue};

// Under tags_for_all(), a scan reports each prime candidate with its residue.
static void check_window_of(const Reference *reference, uint64_t p, u128 k_begin, u128 k_end,
                            uint32_t sieve_limit) {
    Tally expected = {0};
    for (u128 k = k_begin; k < k_end; k++) {
        u128 q = reference->candidate(p, k);
        if (!(q % 3 && q % 5 && q % 7 && q % 11)) continue;
        expected.canary++;
        uint64_t residue = (uint64_t)reference->residue(p, q);
        if (!residue || prime_test(q)) OK(hits_add(&expected.hits, (Hit){{p, k}, residue}, &error));
    }
    Job *job = family_window(reference->search, p, k_begin, k_end);
    assert_u128_equal(true_canary(job, job->line), expected.canary);
    for (const char *const *kernel = sweep_kernels(); *kernel; kernel++) {
        Tally tally = scan(
            job, job->line,
            (ScanOptions){.tags = tags_for_all(), .kernel = *kernel, .sieve_limit = sieve_limit});
        assert_tallies_equal(&tally, &expected);
        tally_clear(&tally);
    }
    tally_clear(&expected);
    job_close(job);
}

static void check_window(uint64_t p, u128 k_begin, u128 k_end, uint32_t sieve_limit) {
    check_window_of(&OF_MERSENNE, p, k_begin, k_end, sieve_limit);
}

// Draws a prime of at most `bits` bits whose Mersenne number is beyond every candidate.
static uint64_t draw_exponent(Random *random, unsigned bits) {
    return prime_last(2, (uint64_t)skewed(random, 9 + (unsigned)random_below(random, bits - 8)));
}

static void check_levels(const Reference *reference, int usual_rounds, unsigned most_k) {
    Random random = random_seeded(1);
    for (unsigned bits = 24; bits <= 128; bits++)
        for (int round = 0; round < rounds(usual_rounds); round++) {
            uint64_t p = round ? draw_exponent(&random, LESSER(bits - 15, 64))
                               : prime_last(2, (uint64_t)u128_ones(LESSER(bits - 15, 64)));
            u128 edge = u128_ones(bits - 1) / p + 1, before = 1 + random_below(&random, most_k);
            u128 after = bits < 128 ? random_below(&random, most_k) : 0;
            check_window_of(reference, p, edge - before, edge + after, round % 2 ? 5000 : 0);
        }
}

TEST(every_residue_is_right_on_both_sides_of_every_bit_level) {
    check_levels(&OF_MERSENNE, 3, 6000);
}

TEST(every_wagstaff_residue_is_right_on_both_sides_of_every_bit_level) {
    check_levels(&OF_WAGSTAFF, 2, 1000);
}

TEST(every_fibonacci_residue_is_right_on_both_sides_of_every_bit_level) {
    check_levels(&OF_FIBONACCI, 2, 600);
}

// Products of factors fall on either side of the multiples of 2n.
TEST(no_divisor_of_a_fibonacci_number_is_struck) {
    const uint64_t indices[] = {53, 59, 97, 157, 281};
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        check_window_of(&OF_FIBONACCI, indices[i], 1, 12000, 1 << 26);
}

TEST(every_residue_is_right_where_a_sweep_stops_being_short) {
    for (u128 count = (1 << 19) - 1; count <= (1 << 19) + 1; count++)
        check_window(140000041, 1000000000000, 1000000000000 + count, 0);
}

TEST(a_sieving_prime_that_is_a_candidate_is_not_struck) {
    const uint64_t exponents[] = {29, 37, 41, 43, 53, 59, 61, 179, 239, 100043};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) check_window(exponents[i], 1, 20000, 1 << 26);
    check_window(11, 1, 5, 1 << 26);
    check_window(23, 1, 3881, 1 << 26);
    for (size_t i = 0; i < 3; i++) check_window_of(&OF_WAGSTAFF, exponents[i], 1, 20000, 1 << 26);
}

TEST(a_factor_is_found_once_as_the_first_last_or_only_k) {
    const uint64_t p = 49635893;
    const u128 k = 2822192209735, windows[][3] = {{k, k + 1, 1},
                                                  {k, k + 99999, 1},
                                                  {k - 99999, k + 1, 1},
                                                  {k + 1, k + 99999, 0},
                                                  {k - 99999, k, 0}};
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        Job *job = mersenne_window(p, windows[i][0], windows[i][1]);
        Tally tally = scan(job, job->line, (ScanOptions){.tags.width = 64});
        assert_int_equal(tally.hits.count, windows[i][2]);
        assert_int_equal(hits_contain(&tally.hits, (Hit){{p, k}, 0}), windows[i][2]);
        tally_clear(&tally);
        job_close(job);
    }
}

// The factor's class has more candidates before it than a kernel has indices.
TEST(a_factor_is_found_far_into_a_class) {
    const uint64_t p = 49635893;
    const u128 k = 2822192209735, before = (u128)4620 * ((1 << 19) + 1000);
    Job *job = mersenne_window(p, k - before, k + 1);
    Tally tally = scan(job, job->line, (ScanOptions){.tags.width = 64});
    assert_true(hits_contain(&tally.hits, (Hit){{p, k}, 0}));
    assert_u128_equal(tally.canary, true_canary(job, job->line));
    tally_clear(&tally);
    job_close(job);
}

// This job is just long enough for every kind of small prime, and for each warp to test several
// batches.
TEST(a_short_scan_passes_its_ringers) {
    Random random = random_seeded(4);
    Job *job = mersenne_job("49635893", "k", "2822150e6:2822250e6");
    for (const char *const *kernel = sweep_kernels(); *kernel; kernel++) {
        FindingList found = scan_and_judge(job, *kernel, &random);
        assert_true(findings_have(&found, 49635893, 2 * (u128)2822192209735 * 49635893 + 1));
        findings_clear(&found);
    }
    job_close(job);
}

// The span is long enough for a GPU's sieve to have several segments in a class, and large primes.
static void check_beside_cpu(const char *search) {
    const Device device = test_device(), cpu = backend_cpu_device(device.is_gpu ? 8 : 1);
    const u128 k = 200000000000000;
    Job *job = family_window(search, 140000041, k, k + (device.is_gpu ? 3000000000 : 25000000));
    ScanOptions options = {.tags.width = device.is_gpu ? 16 : 10};
    Scanner *scanner;
    OK(scanner = job->search->scan->open(&cpu, &error));
    Tally expected = {0};
    OK(job_scan(job, scanner, job->line, &options, &expected, &error) == SCAN_DONE);
    assert_true(expected.hits.count > 100);
    for (const char *const *kernel = sweep_kernels(); *kernel; kernel++) {
        options.kernel = *kernel;
        Tally tally = scan(job, job->line, options);
        assert_tallies_equal(&tally, &expected);
        tally_clear(&tally);
    }
    job->search->scan->close(scanner);
    tally_clear(&expected);
    job_close(job);
}

TEST(the_tally_is_that_of_the_cpu) {
    check_beside_cpu("mersenne");
    check_beside_cpu("wagstaff");
    check_beside_cpu("fibonacci");
}

TEST(any_split_of_a_span_gives_the_same_tally) {
    Random random = random_seeded(2);
    for (int round = 0; round < rounds(12); round++) {
        uint64_t p = draw_exponent(&random, 64);
        u128 k = skewed(&random, 1 + (unsigned)random_below(&random, 126 - u128_bits(p)));
        check_splits(mersenne_window(p, k, k + 1 + random_below(&random, 3000000)), &random, 1, 22);
    }
    check_splits(mersenne_job("2:200", "bits", "0:22"), &random, 1, 12);
    check_splits(family_job("wagstaff", "2:200", "bits", "0:22"), &random, 1, 12);
    check_splits(family_job("fibonacci", "2:200", "bits", "0:22"), &random, 1, 12);
    check_splits(mersenne_job("1e6:1001000", "bits", "10:36"), &random, 1, 12);
}

// These spans have classes of many segments, several sweeps, and large primes that strike one
// launch ahead.
TEST(any_split_of_a_long_span_gives_the_same_tally) {
    skip_without_gpu();
    Random random = random_seeded(3);
    for (int round = 0; round < rounds(10); round++) {
        uint64_t p = draw_exponent(&random, 40);
        u128 k =
            round ? skewed(&random, 1 + (unsigned)random_below(&random, 126 - u128_bits(p))) : 1;
        check_splits(
            mersenne_window(p, k, k + skewed(&random, round < 2 ? 39 : 32 + (unsigned)round % 6)),
            &random, 16, 28);
    }
}

TEST(a_full_hit_buffer_splits_the_span_and_drops_nothing) {
    Job *job = mersenne_job("100393", "bits", "1:35");
    ScanOptions options = {.tags.width = 64, .hit_limit = 2};
    Tally tally = {0};
    Error full;
    assert_int_equal(
        MERSENNE.scan->scan(test_scanner(&MERSENNE), job, job->line, &options, &tally, &full),
        SCAN_FULL);
    tally = scan(job, job->line, options);
    const u128 factors[] = {1606289, 3011791, 23038185641};
    assert_int_equal(tally.hits.count, COUNT_OF(factors));
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        assert_u128_equal(2 * tally.hits.items[i].at.column * 100393 + 1, factors[i]);
    assert_u128_equal(tally.canary, true_canary(job, job->line));
    tally_clear(&tally);
    job_close(job);
    check_window(1000003, 1, 1500000, 13); // This has more matches than the real buffer holds.
}

static ScanStatus scan_cancelled(const Job *job, Tally *tally) {
    Flag cancel = {true};
    ScanOptions options = {.tags.width = 64, .cancel = &cancel};
    Error none;
    return job_scan(job, test_scanner(&MERSENNE), job->line, &options, tally, &none);
}

TEST(a_cancelled_scan_says_so_and_leaves_the_scanner_sound) {
    Job *job = mersenne_job("140000041", "k", "1e14:1.1e14");
    Tally tally = {0};
    assert_int_equal(scan_cancelled(job, &tally), SCAN_CANCELLED);
    job_close(job);
    check_window(140000041, 1, 20000, 0);
}

// A scan this short is cancelled in its last sweep.
TEST(a_short_cancelled_scan_is_done_only_if_it_is_whole) {
    Job *job = mersenne_job("140000041", "k", "100000000e6:100000010e6");
    Tally tally = {0};
    ScanStatus status = scan_cancelled(job, &tally);
    assert_true(status == SCAN_CANCELLED ||
                (status == SCAN_DONE && tally.canary == true_canary(job, job->line)));
    tally_clear(&tally);
    job_close(job);
}
