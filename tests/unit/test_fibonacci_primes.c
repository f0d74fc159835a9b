// Tests the fibonacci-primes scan against GMP, and against the coordinator's own route to a
// verdict.
#include "kernels/fibonacci_primes/ladder.h"
#include "kernels/fibonacci_primes/probable_prime.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"
#include "searches/table.h"
#include "tests/unit/support.h"

static Job *job_of(uint32_t begin, uint32_t end) {
    Job *job;
    OK(job = job_open_text(searches_all(), text_of(FIBONACCI_PRIMES_SPEC("%u:%u"), begin, end).text,
                           &error));
    return job;
}

// Tries every k, without the kernels' wheel. Returns 0 if no trial divisor divides F(n).
static uint64_t least_trial_divisor(uint32_t n) {
    mpz_t number;
    mpz_init(number);
    mpz_fib_ui(number, n);
    uint32_t k = 1, depth = index_depth(n);
    while (k <= depth && !mpz_divisible_ui_p(number, trial_divisor(n, k))) k++;
    mpz_clear(number);
    return k <= depth ? trial_divisor(n, k) : 0;
}

TEST(trial_factoring_finds_exactly_the_least_divisors) {
    Job *job = job_of(0, (uint32_t)rounds(2000));
    for (const char *const *kernel = FIBONACCI_PRIMES_SCAN.kernels; *kernel; kernel++) {
        Tally tally = scan(job, job->line, (ScanOptions){.kernel = *kernel});
        assert_u128_equal(tally.canary, true_canary(job, job->line));
        assert_true(tally.hits.count > 300);
        for (const Hit *hit = tally.hits.items; hit < tally.hits.items + tally.hits.count; hit++)
            assert_int_equal(hit->at.column == VERDICT_FACTOR ? hit->value : 0,
                             least_trial_divisor((uint32_t)hit->at.row));
        tally_clear(&tally);
    }
    job_close(job);
}

// If 2n - 1 is a prime and 2 or 3 modulo 5, it divides F(n). So this index needs no long test.
TEST(the_deepest_index_is_walked_to_its_end) {
    const uint32_t n = 249859;
    Job *job = job_of(n, n + 1);
    Tally tally = scan(job, job->line, (ScanOptions){0});
    assert_u128_equal(tally.canary, true_canary(job, job->line));
    assert_int_equal(tally.hits.items[0].value, 2 * n - 1);
    tally_clear(&tally);
    job_close(job);
}

TEST(the_ladder_holds_for_the_largest_divisors) {
    Random random = random_seeded(1);
    mpz_t number;
    mpz_init(number);
    for (int round = 0; round < rounds(40); round++) {
        bool fp64 = round % 2;
        uint32_t n = (uint32_t)random_below(&random, INDEX_LIMIT) | 3;
        uint64_t divisors[WORD_LANES];
        Moduli moduli;
        Residues sum;
        FOR_LANES (l) moduli_set(fp64, &moduli, l, divisors[l] = (uint64_t)skewed(&random, 49 - l));
        ladder_climb(fp64, &moduli, n, &sum);
        mpz_fib_ui(number, n);
        mpz_mul_ui(number, number, 5);
        FOR_LANES (l)
            assert_int_equal(residues_get(fp64, &moduli, &sum, l),
                             mpz_fdiv_ui(number, divisors[l]));
    }
    mpz_clear(number);
}

TEST(a_long_test_can_be_stopped_and_gives_gmps_residue) {
    const uint32_t n = 21611; // F(n) is just too long for one call of GMP.
    Flag cancel = {0};
    bool is_prime;
    uint64_t by_bits, at_once;
    assert_true(probable_prime_test(n, &cancel, &is_prime, &by_bits));
    assert_false(is_prime);
    assert_true(probable_prime_test(n, NULL, &is_prime, &at_once));
    assert_int_equal(by_bits, at_once);
    flag_set(&cancel, true);
    assert_false(probable_prime_test(INDEX_LIMIT - 1, &cancel, &is_prime, &by_bits));
}

// Requires the coordinator to accept the scan's verdict on an index and to refuse wrong ones.
// Returns whether F(n) is prime.
static bool check_both_routes(const Job *job, uint32_t n) {
    bool is_prime;
    uint64_t residue;
    assert_true(probable_prime_test(n, &(Flag){0}, &is_prime, &residue));
    const Hit prime = {{n, VERDICT_PRIME}, 0}, composite = {{n, VERDICT_RESIDUE}, residue};
    Hit wrong_value = is_prime ? prime : composite;
    wrong_value.value ^= 1ULL << n % 64;
    OK(FIBONACCI_PRIMES_REVIEW.recompute(job, is_prime ? prime : composite, &error));
    if (n > 2000) return is_prime; // Each refusal would cost another long test.
    Error refusal;
    assert_false(FIBONACCI_PRIMES_REVIEW.recompute(job, is_prime ? composite : prime, &refusal));
    assert_false(FIBONACCI_PRIMES_REVIEW.recompute(job, wrong_value, &refusal));
    return is_prime;
}

TEST(the_scan_and_the_coordinator_come_to_the_same_verdicts) {
    Job *job = job_of(0, INDEX_LIMIT);
    int primes = 0;
    for (uint32_t n = 0; n <= 2000; n++) primes += index_needs_test(n) && check_both_routes(job, n);
    assert_int_equal(primes, 21); // OEIS A001605 has this many up to 571, and then 2971.
    assert_true(check_both_routes(job, 2971));
    assert_false(check_both_routes(job, 21611)); // The scan raises this one's power bit by bit.
    job_close(job);
}

TEST(any_split_gives_the_same_tally) {
    Random random = random_seeded(2);
    check_splits(job_of(0, 1700), &random, 1, 1);
}
