// Holds the arithmetic for wide candidates to GMP, in every shape and at each shape's bounds, on
// the device under test and in each instruction set that this processor has.
#include <stdlib.h>

#include "kernels/arith/power.h"
#include "kernels/arith/wide_plan.h"
#include "kernels/cpu.h"
#include "kernels/wide/wide.h"
#include "tests/unit/support.h"

static const WideShape SHAPES[] = {WIDE_SHAPES(WIDE_SHAPE_ENTRY)};
static const uint32_t MERSENNE_EXPONENTS[] = {2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127};

// Returns (2^(-m/2) - 1) mod q, and says whether q is prime.
static uint64_t true_residue(Multiplier multiplier, uint64_t k, bool *is_prime) {
    mpz_t m, q, power;
    mpz_inits(m, q, NULL);
    mpz_setbit(m, multiplier.bits);
    mpz_sub_ui(m, m, multiplier.less);
    mpz_mul_ui(q, m, k);
    mpz_add_ui(q, q, 1);
    mpz_init_set_ui(power, 2);
    mpz_fdiv_q_2exp(m, m, 1);
    mpz_neg(m, m);
    mpz_powm(power, power, m, q);
    mpz_sub_ui(power, power, 1);
    uint64_t residue = mpz_get_ui(power);
    if (is_prime) *is_prime = mpz_probab_prime_p(q, 1);
    mpz_clears(m, q, power, NULL);
    return residue;
}

static int shape_number(Multiplier multiplier, uint64_t k) {
    const WideShape shape = wide_shape_choose(multiplier, k);
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        if (SHAPES[i].limbs == shape.limbs && SHAPES[i].multiplied == shape.multiplied)
            return (int)i;
    fail_msg("no shape fits 2^%u - %u with %u bits of k", multiplier.bits, multiplier.less,
             u128_bits(k));
    return -1;
}

// A bound is the most bits that k can have with some multiplier, before the shape changes.
typedef struct {
    Multiplier multiplier;
    unsigned k_bits;
} Bound;

typedef struct {
    Bound items[COUNT_OF(SHAPES)][WIDE_MAX_BITS];
    size_t counts[COUNT_OF(SHAPES)];
} Bounds;

static void add_bounds(Bounds *bounds, Multiplier multiplier) {
    const unsigned most = LESSER(64, WIDE_MAX_BITS - multiplier.bits);
    for (unsigned bits = 1; bits <= most; bits++) {
        const int shape = shape_number(multiplier, (uint64_t)u128_ones(bits));
        if (bits == most || shape != shape_number(multiplier, (uint64_t)u128_ones(bits + 1)))
            bounds->items[shape][bounds->counts[shape]++] = (Bound){multiplier, bits};
    }
}

static Bounds *find_bounds(void) {
    Bounds *bounds = calloc(1, sizeof *bounds);
    assert_non_null(bounds);
    for (uint32_t n = 2; n < WIDE_MAX_BITS; n++) add_bounds(bounds, (Multiplier){n, 0});
    for (size_t i = 0; i < COUNT_OF(MERSENNE_EXPONENTS); i++)
        add_bounds(bounds, (Multiplier){MERSENNE_EXPONENTS[i] + 1, 2});
    return bounds;
}

TEST(every_candidate_has_a_shape_and_every_shape_is_used) {
    Bounds *bounds = find_bounds();
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) assert_true(bounds->counts[i] > 0);
    free(bounds);
}

// Returns a sweep of up to `count` values of k, which ends at `last`.
static Sweep sweep_up_to(Multiplier multiplier, uint64_t last, uint64_t count) {
    count = LESSER(count, last);
    return (Sweep){
        .first = last - (count - 1), .step = 1, .count = count, .multiplier = multiplier};
}

static void check_cpu_tests(Sweep sweep) {
    CpuTest *tests[3] = {wide_test_plain};
#ifdef __x86_64__
    if (HAS_VECTORS()) tests[1] = wide_test_avx2;
    if (HAS_WIDE_VECTORS()) tests[2] = wide_test_avx512;
#endif
    uint32_t index[POWER_LANES];
    uint64_t expected[POWER_LANES], residues[POWER_LANES];
    for (uint32_t i = 0; i < POWER_LANES; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero)
        index[i] = (uint32_t)(i % sweep.count);
        expected[i] = i == index[i]
                          ? true_residue(sweep.multiplier, (uint64_t)sweep.first + i, NULL)
                          : expected[index[i]];
    }
    for (size_t i = 0; i < COUNT_OF(tests) && tests[i]; i++) {
        tests[i](&sweep, &(SurvivorBatch){sweep.first, 1, POWER_LANES, index, residues});
        assert_memory_equal(residues, expected, sizeof expected);
    }
}

TEST(each_instruction_set_agrees_with_gmp_at_every_bound) {
    Bounds *bounds = find_bounds();
    Random random = random_seeded(1);
    for (size_t shape = 0; shape < COUNT_OF(SHAPES); shape++)
        for (size_t i = 0; i < bounds->counts[shape]; i++) {
            const Bound bound = bounds->items[shape][i];
            check_cpu_tests(sweep_up_to(bound.multiplier, (uint64_t)u128_ones(bound.k_bits), 9));
            for (int round = 0; round < rounds(1); round++) {
                const unsigned bits = 1 + (unsigned)random_below(&random, bound.k_bits);
                check_cpu_tests(sweep_up_to(bound.multiplier, (uint64_t)skewed(&random, bits), 9));
            }
        }
    free(bounds);
}

// Every survivor is a match. Each must have GMP's residue, and every prime must be among them.
static void check_sweep(Sweeper *sweeper, SweepMatches *matches, Sweep sweep,
                        uint32_t sieve_limit) {
    sweep.kernel = sweeper->kernels, sweep.depth = sweeper->deepest;
    sweep.open_mod_40 = 1ULL << 1 | 1ULL << 9 | 1ULL << 17 | 1ULL << 33;
    matches->walked = matches->count = 0;
    const ScanOptions options = {.tags = tags_for_all(), .sieve_limit = sieve_limit};
    OK(sweeper->run(sweeper, &sweep, 1, &options, matches, &error) == SCAN_DONE);
    size_t primes = 0;
    bool is_prime;
    for (size_t i = 0; i < matches->count; i++) {
        const uint64_t k = (uint64_t)sweep.first + matches->items[i].offset;
        assert_int_equal(matches->items[i].residue, true_residue(sweep.multiplier, k, &is_prime));
        primes += is_prime;
    }
    OpenClasses open;
    sweep_open_classes(&sweep, &open);
    for (size_t i = 0; i < open.count; i++) {
        true_residue(sweep.multiplier, (uint64_t)sweep.first + open.items[i], &is_prime);
        primes -= is_prime;
    }
    assert_int_equal(primes, 0);
}

TEST(the_device_agrees_with_gmp_in_every_shape) {
    const Device device = test_device();
    Sweeper *sweeper;
    OK(sweeper = wide_open_kernels(&device, &error));
    SweepMatches *matches = malloc(sizeof *matches);
    assert_non_null(matches);
    Bounds *bounds = find_bounds();
    Random random = random_seeded(2);
    for (size_t shape = 0; shape < COUNT_OF(SHAPES); shape++) {
        const size_t count = bounds->counts[shape];
        const size_t stride = device.is_gpu ? 1 : count / 3 + 1;
        for (size_t i = (count - 1) % stride; i < count; i += stride) {
            const Bound bound = bounds->items[shape][i];
            const uint64_t lasts[] = {(uint64_t)u128_ones(bound.k_bits),
                                      (uint64_t)skewed(&random, bound.k_bits)};
            for (size_t j = 0; j < COUNT_OF(lasts); j++)
                check_sweep(sweeper, matches, sweep_up_to(bound.multiplier, lasts[j], 200),
                            j ? 5000 : 0);
        }
    }
    free(bounds), free(matches);
    sweeper->close(sweeper);
}
