// Tests the one-word arithmetic, and the trimod kernels' trial division and periods, at the edges
// of their bounds and against GMP.
#include "common/math/primes.h"
#include "kernels/trimod/stages.h"
#include "tests/unit/support.h"

static uint64_t draw(Random *random, unsigned most_bits) {
    unsigned bits =
        random_word(random) % 2 ? most_bits : 1 + (unsigned)random_below(random, most_bits);
    return (uint64_t)skewed(random, bits);
}

static uint64_t true_power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    mpz_t power, m;
    mpz_init_set_ui(power, base);
    mpz_init_set_ui(m, modulus);
    mpz_powm_ui(power, power, exponent, m);
    uint64_t result = mpz_get_ui(power);
    mpz_clears(power, m, NULL);
    return result;
}

TEST(the_reciprocal_is_exact) {
    Random random = random_seeded(1);
    for (int round = 0; round < rounds(200000); round++) {
        // The first estimate is at its worst where the top nine bits change.
        uint64_t d = round < 512
                         ? ((uint64_t)(256 + round / 2) << 55) + (round % 2 ? (1ULL << 55) - 1 : 0)
                         : (uint64_t)skewed(&random, 64);
        assert_int_equal(word_reciprocal(d), (uint64_t)(u128_ones(128) / d));
    }
}

TEST(an_fp64_product_is_exact_and_within_its_bound) {
    Random random = random_seeded(2);
    for (int round = 0; round < rounds(300000); round++) {
        int64_t m = (int64_t)draw(&random, WORD_FP64_BITS);
        int64_t a = m - (int64_t)draw(&random, u128_bits((u128)m)) % (m + 1) * (round % 3 != 0);
        int64_t b = (int64_t)draw(&random, WORD_FP64_BITS) * (round % 2 ? 1 : -1);
        Moduli moduli;
        moduli_set(true, &moduli, 0, (uint64_t)m);
        double product = real_product(&moduli, 0, (double)a, (double)b);
        assert_true(fabs(product) < (double)m && product == floor(product));
        assert_true(((__int128)a * b - (int64_t)product) % m == 0);
    }
}

static void check_powers(bool fp64, uint64_t base, Random *random) {
    BasePowers table;
    base_powers_init(&table, base);
    Moduli moduli;
    uint64_t m[WORD_LANES], exponents[WORD_LANES], powers[WORD_LANES];
    unsigned exponent_bits = 1 + (unsigned)random_below(random, 64);
    FOR_LANES (l) {
        m[l] = l < 2 ? l + 1 : draw(random, fp64 ? WORD_FP64_BITS : 64);
        exponents[l] = draw(random, exponent_bits) - (l % 4 == 0);
        moduli_set(fp64, &moduli, l, m[l]);
    }
    word_powers(fp64, &moduli, &table, exponents, powers);
    FOR_LANES (l) assert_int_equal(powers[l], true_power(base, exponents[l], m[l]));
}

TEST(powers_agree_with_gmp_for_every_window_and_any_modulus) {
    Random random = random_seeded(3);
    const uint64_t last_of_window[] = {(1ULL << WORD_FACTOR_BITS) - 1, 104031, 141, 10};
    for (unsigned window = 1; window <= WORD_MAX_WINDOW; window++) {
        BasePowers table;
        base_powers_init(&table, last_of_window[window - 1]);
        assert_int_equal(table.window, window);
        base_powers_init(&table, last_of_window[window - 1] + 1);
        assert_int_equal(table.window, GREATER(window - 1, 1));
    }
    for (int round = 0; round < rounds(1000); round++) {
        uint64_t base = round % 2 ? last_of_window[round / 2 % 4] : draw(&random, WORD_FACTOR_BITS);
        check_powers(true, base, &random);
        check_powers(false, round % 3 ? base : draw(&random, 64), &random);
    }
}

TEST(a_residues_gcd_with_its_modulus_is_exact) {
    Random random = random_seeded(5);
    for (int round = 0; round < rounds(2000); round++) {
        bool fp64 = round % 2;
        unsigned bits = fp64 ? WORD_FACTOR_BITS : 64;
        Moduli moduli;
        Residues x;
        uint64_t expected[WORD_LANES], gcds[WORD_LANES];
        FOR_LANES (l) {
            uint64_t common = draw(&random, 1 + l) | 1, m = draw(&random, bits - 1 - l) | 1;
            mp_limb_t n = (uint64_t)random_below(&random, m);
            expected[l] = common * (n ? mpn_gcd_1(&n, 1, m) : m);
            moduli_set(fp64, &moduli, l, common * m);
            x.real[l] = (double)(common * n) * (l % 2 ? -1 : 1);
            if (!fp64) x.whole[l] = common * n << moduli.shift[l];
        }
        residues_gcd(fp64, &moduli, &x, gcds);
        assert_memory_equal(gcds, expected, sizeof gcds);
    }
}

TEST(the_trial_filter_finds_just_the_primes_that_divide) {
    static TrialDivision trial;
    trial_init(&trial);
    assert_int_equal(prime_first(trial.primes[TRIAL_PRIMES - 1].prime + 1, 2000), FIRST_UNTRIED);
    Random random = random_seeded(4);
    for (int round = 0; round < rounds(20000); round++) {
        bool fp64 = round % 2;
        uint64_t n = draw(&random, fp64 ? WORD_FP64_BITS : 64);
        n -= n % trial.primes[random_below(&random, TRIAL_PRIMES)].prime;
        for (unsigned word = 0; word < TRIAL_WORDS; word++) {
            uint32_t expected = 0;
            for (unsigned bit = 0; bit < 32; bit++)
                expected |= (uint32_t)(n % trial.primes[32 * word + bit].prime == 0) << bit;
            assert_int_equal(trial_word(fp64, &trial.filter, word, n), expected);
        }
    }
}

TEST(powers_repeat_with_the_period_from_the_period_on) {
    enum { LIMIT = 3000 };
    uint32_t items[LIMIT / 2];
    for (uint32_t m = 1; m < LIMIT; m++) {
        uint32_t prime = 3;
        while (prime < m && m % prime) prime += 2;
        if (m % 2) items[m / 2] = period_entry(items, m, prime < m ? prime : 0);
        uint64_t period = period_join(items[word_odd_part(m) / 2], period_of_twos(m));
        assert_true(m % 2 || period <= m / 2);
        assert_true(word_odd_part(period) <= GREATER(word_odd_part(m) / 2, 1));
        for (uint64_t base = 2; base < 32; base++)
            assert_int_equal(true_power(base, period, m), true_power(base, 64 * period, m));
    }
}

// This happens if faulty hardware makes a prime fail Fermat's test.
TEST(rho_gives_up_on_a_prime) {
    static TowerMatches matches;
    PeriodTask task = {1000000007, 0};
    uint32_t count = 1, taken = 0, table[] = {1};
    uint64_t period = 2;
    const PrimeBatch batch = {
        .capacity = 1, .moduli = &period, .table = {table, 2}, .matches = &matches};
    stage_split(false, &batch, &(Stage){.level = 1, .in = {&task, &count}, .taken = &taken});
    assert_true(matches.stuck);
}

TEST(a_small_card_gets_launches_in_proportion) {
    const size_t free_bytes = (size_t)2 << 30;
    assert_int_equal(plan_gpu_budget(free_bytes, 3).launch_size, 3 << 21);   // GT 1030
    assert_int_equal(plan_gpu_budget(free_bytes, 28).launch_size, 28 << 21); // RTX 3060
    assert_int_equal(plan_gpu_budget(free_bytes, 132).launch_size, 1 << 27); // H100
}

TEST(gpu_tables_fit_four_gib_and_shrink_with_the_card) {
    const size_t mib = 1 << 20, sieves = 870 * mib;
    for (size_t free_bytes = 64 * mib; free_bytes < 200000 * mib; free_bytes += free_bytes / 7) {
        GpuBudget budget = plan_gpu_budget(free_bytes, 132);
        size_t used = 2 * (size_t)budget.table_limit + budget.batch_bytes;
        assert_true(used <= free_bytes / 2 && used + sieves <= 4096 * mib);
        assert_true(used >= LESSER(free_bytes / 4, 2048 * mib));
    }
}
