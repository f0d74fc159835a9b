// Tests the three-word arithmetic of the GPU's `int` and `fp32` kernels. It is compiled for the
// host here, and compared with GMP at every width and at the edges of its bounds.
#include "common/math/primes.h"
#include "kernels/fibonacci/triple_ladder.h"
#include "tests/unit/operands.h"

static unsigned least_bits(bool fp32) {
    return fp32 ? FP32_LEAST_BITS : TRIPLE_LEAST_BITS;
}

static unsigned most_bits(bool fp32) {
    return fp32 ? FP32_MOST_BITS : TRIPLE_MOST_BITS;
}

static void check_ladders(Random *random, unsigned least, unsigned most, bool fp32) {
    const Progression drawn = draw_progression(random, least, most);
    const TripleBase base = triple_base(drawn.first, drawn.stride);
    uint64_t p = draw_exponent(random, most) | 1, results[POWER_LANES];
    const TriplePlan plan = triple_plan(p, least, fp32);
    triple_powers(&plan, &base, drawn.index, results, fp32);
    check_powers(p, &drawn, results);

    const uint64_t n = draw_exponent(random, 3) | 1;
    const LucasTriple lucas = lucas_triple_plan(n, least, fp32);
    lucas_triple(&lucas, &base, drawn.index, results, fp32);
    for (int i = 0; i < 4; i++)
        assert_int_equal(results[i],
                         (uint64_t)five_fibonacci(n, drawn.first + drawn.index[i] * drawn.stride));
}

TEST(three_word_ladders_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(1);
    for (int fp32 = 0; fp32 < 2; fp32++)
        for (unsigned least = least_bits(fp32); least <= most_bits(fp32); least++)
            for (unsigned most = least; most <= most_bits(fp32); most++)
                for (int round = 0; round < rounds(most == most_bits(fp32) ? 8 : 1); round++)
                    check_ladders(&random, least, most, fp32);
    assert_int_equal(fp32_max_bits(FP32_LEAST_BITS - 1), 0);
    assert_int_equal(triple_max_bits(TRIPLE_LEAST_BITS - 1), 0);
}

// From about 2^39 on, the fp32 kernel needs both of its ladders.
TEST(three_word_powers_are_right_for_every_length_of_exponent) {
    Random random = random_seeded(2);
    for (int fp32 = 0; fp32 < 2; fp32++)
        for (unsigned bits = 8; bits <= 64; bits++)
            for (int round = 0; round < rounds(3); round++) {
                const Progression drawn = draw_progression(&random, 76, 76);
                const TripleBase base = triple_base(drawn.first, drawn.stride);
                uint64_t p = (uint64_t)skewed(&random, bits) | 1, powers[POWER_LANES];
                const TriplePlan plan = triple_plan(p, 76, fp32);
                triple_powers(&plan, &base, drawn.index, powers, fp32);
                check_powers(p, &drawn, powers);
            }
}

static u128 value_of(Triple x) {
    return (u128)x.word[2] << 64 | triple_lower(x);
}

// Half of the moduli have the most bits, and a quarter the least.
static u128 draw_modulus(Random *random, bool fp32) {
    const unsigned spread = most_bits(fp32) - least_bits(fp32), kind = random_word(random) % 4;
    return 1 | skewed(random,
                      kind > 1 ? most_bits(fp32)
                               : least_bits(fp32) + kind * (unsigned)random_below(random, spread));
}

// A GPU's reciprocal may err by 2u, so this takes the float that errs most in one direction.
static TripleLane draw_lane(Random *random, u128 q) {
    const TripleBase base = triple_base(q, 0);
    TripleLane lane = triple_lane(&base, 0);
    const double exact = 1 / (double)lane.modulus.estimate;
    const float toward = random_word(random) % 2 ? INFINITY : 0;
    float worst = (float)exact;
    while (fabs(nextafterf(worst, toward) / exact - 1) <= 0x1p-23)
        worst = nextafterf(worst, toward);
    lane.modulus.reciprocal = triple_bias(worst);
    lane.scaled = fp32_modulus(lane.modulus);
    return lane;
}

// Draws x < limit. It is often just below the limit or tiny, or has a middle word that is nearly
// full.
static u128 draw_below(Random *random, u128 limit) {
    u128 x = skewed(random, 1 + (unsigned)random_below(random, u128_bits(limit)));
    if (x >= limit) x -= limit;
    if (random_word(random) % 4) x = limit - 1 - x;
    if (random_word(random) % 4 == 0) x |= (u128)0xfffffeff << 32;
    return x < limit ? x : limit - 1;
}

// Requires the float estimate of what is carried into the top word to be within 0.2 of the truth.
static void check_carry(Triple x, TripleLane lane, Triple square) {
    uint32_t digit;
    fp32_lower_words(x, lane.modulus, &digit);
    const float rest = fp32_rest(fp32_of(x), digit, lane.modulus);
    const float quotient = fp32_quotient(x, rest, lane.scaled);
    const uint32_t carry = square.word[2] - x.word[2] * x.word[2] -
                           fp32_to_bits(quotient) * lane.modulus.minus.word[2];
    assert_true(
        fabs(ldexp(fp32_carried(rest, quotient, square.word[1], lane.scaled), 126) - carry) < 0.2);
}

TEST(three_word_squarings_keep_their_bounds_from_their_edges) {
    Random random = random_seeded(3);
    for (int round = 0; round < rounds(300000); round++) {
        const bool fp32 = round % 3;
        const u128 q = draw_modulus(&random, fp32), x = draw_below(&random, 3 * q);
        const TripleLane lane = draw_lane(&random, q);
        const Triple square = triple_lane_square(triple_of(x), lane, fp32);
        assert_true(2 * value_of(square) < 3 * q);
        assert_true(value_of(square) % q == scaled_square(x, -(int)triple_radix_bits(fp32), q));
        if (fp32) check_carry(triple_of(x), lane, square);
    }
}

// Returns an x for which x^2 / 2^64 is -k modulo the prime q, for the least k > 0 that has one. It
// needs q to be 3 mod 4.
static u128 root_of_small_negative(u128 q) {
    mpz_t root, modulus, exponent;
    mpz_inits(root, modulus, exponent, NULL);
    number_to_mpz(modulus, q);
    number_to_mpz(exponent, (q + 1) / 4);
    for (mpz_set_si(root, -1); mpz_jacobi(root, modulus) != 1;) mpz_sub_ui(root, root, 1);
    mpz_powm(root, root, exponent, modulus);
    const u128 x = (number_from_mpz(root) << 32) % q;
    mpz_clears(root, modulus, exponent, NULL);
    return x;
}

// A quotient is most easily too great where the true one is just short of a whole number.
TEST(no_quotient_is_too_great_just_below_a_multiple_of_q) {
    Random random = random_seeded(4);
    for (int round = 0; round < rounds(3000); round++) {
        u128 q = draw_modulus(&random, true) | 3;
        while (!prime_test(q)) q += u128_bits(q + 9999) > FP32_MOST_BITS ? (u128)-10000 : 4;
        for (u128 x = root_of_small_negative(q); x < 3 * q; x += q) {
            const u128 square =
                value_of(triple_lane_square(triple_of(x), draw_lane(&random, q), true));
            assert_true(2 * square < 3 * q && square % q == scaled_square(x, -FP32_RADIX_BITS, q));
        }
    }
    for (int round = 0; round < rounds(100000); round++) {
        const u128 q = draw_modulus(&random, false);
        const u128 x = ((1 + random_below(&random, 2 << TRIPLE_SHIFT)) * q - 1) >> TRIPLE_SHIFT;
        const u128 shifted = value_of(triple_shift(triple_of(x), draw_lane(&random, q).modulus));
        assert_true(10 * shifted < 23 * q && shifted % q == (x << TRIPLE_SHIFT) % q);
    }
}

TEST(the_other_three_word_steps_keep_their_bounds_from_their_edges) {
    Random random = random_seeded(5);
    for (int round = 0; round < rounds(100000); round++) {
        const u128 q = draw_modulus(&random, false);
        const TripleModulus m = draw_lane(&random, q).modulus;
        u128 x = draw_below(&random, 23 * q / 10), y = value_of(triple_shift(triple_of(x), m));
        assert_true(10 * y < 23 * q && y % q == (x << TRIPLE_SHIFT) % q);

        x = draw_below(&random, (1 + (u128)round % 3) * q + (round % 3 < 2));
        assert_true(value_of(triple_least(triple_of(x), m)) == x % q);
        y = value_of(triple_divide(triple_of(x), m));
        assert_true(y <= q + (q >> 30) && (y << 32) % q == x % q);
    }
}
