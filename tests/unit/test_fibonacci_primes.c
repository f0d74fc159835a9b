// The fibonacci-primes scan against GMP.
#include "kernels/fibonacci_primes/ladder.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"
#include "searches/table.h"
#include "tests/unit/support.h"

static Job *job_of(uint32_t begin, uint32_t end) {
    Job *job;
    OK(job = job_open_text(searches_all(), text_of(FIBONACCI_PRIMES_SPEC("%u:%u"), begin, end).text,
                           &error));
    return job;
}

// Every k, without the wheel. 0 if there is none.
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

// If 2n - 1 is a prime and 2 or 3 modulo 5, it divides F(n). So these need no long test.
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
    const uint32_t n = 21611; // just too long for one call of GMP
    Flag cancel = {0};
    Hit by_bits, at_once;
    assert_true(index_test(n, &cancel, &by_bits));
    assert_true(index_test(n, NULL, &at_once));
    assert_int_equal(by_bits.at.column, VERDICT_RESIDUE);
    assert_int_equal(by_bits.value, at_once.value);
    flag_set(&cancel, true);
    assert_false(index_test(INDEX_LIMIT - 1, &cancel, &by_bits));
}

TEST(any_split_gives_the_same_tally) {
    Random random = random_seeded(2);
    check_splits(job_of(0, 1700), &random, 1, 1);
}
