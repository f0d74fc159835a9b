// Tests the CPU's narrow FP64 arithmetic against GMP, at every width and at the edges of its
// bounds.
#include "kernels/arith/narrow.h"
#include "tests/unit/operands.h"

TEST(narrow_powers_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(10);
    for (unsigned least = NARROW_LEAST_BITS; least <= 76; least++)
        for (unsigned most = least; most <= narrow_max_bits(least); most++)
            for (int round = 0; round < rounds(most == narrow_max_bits(least) ? 30 : 2); round++) {
                Progression drawn = draw_progression(&random, least, most);
                uint64_t p = draw_exponent(&random, most), powers[POWER_LANES];
                NarrowPlan plan = narrow_plan(p, least, most);
                NarrowBase base = narrow_base(&plan, drawn.first, drawn.stride);
                narrow_powers(&plan, &base, drawn.index, powers);
                check_powers(p, &drawn, powers);
            }
    assert_int_equal(narrow_max_bits(NARROW_LEAST_BITS - 1), 0);
    assert_int_equal(narrow_max_bits(128), 76);
}

static NarrowModulus narrow_modulus_of(const NarrowPlan *plan, u128 q) {
    NarrowBase base = narrow_base(plan, q, 0);
    return narrow_candidate(plan, &base, 0);
}

// Returns the bound on |x| between squarings, as a percentage of q.
static unsigned narrow_bound(const NarrowPlan *plan, u128 q) {
    return 76 + (unsigned)fmin(88, ceil(100 * 0x1p50 * plan->ladder.scale / (double)q));
}

// Squares x in every way, and takes its residue.
static void check_narrow(const NarrowPlan *plan, Fp64 x, u128 q) {
    const NarrowModulus modulus = narrow_modulus_of(plan, q);
    const unsigned bound = narrow_bound(plan, q);
    const u128 residue = check_fp64(&plan->ladder, x, q, bound + 1);
    const struct {
        bool twice;
        int plus;
    } ways[] = {{false, 0}, {true, 0}, {false, -2}, {false, 2}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const bool twice = ways[i].twice;
        NarrowSum sum = narrow_first_digit(narrow_product(plan, x.high, x.high), modulus, twice);
        assert_true(fabs(ldexp(sum.large, twice) / NARROW_GRAIN / (double)q - 3) <= 0.501);
        assert_true(fabs(sum.small) <= 0x1.cp52 * plan->ladder.scale * plan->ladder.scale);
        const double plus = ways[i].plus;
        Fp64 y = narrow_square_rest(sum, x, modulus, twice, ways[i].plus ? &plus : NULL);
        assert_true(check_fp64(&plan->ladder, y, q, bound) ==
                    (scaled_square(residue, twice, q) + (u128)((i128)q + ways[i].plus)) % q);
    }
    assert_int_equal(narrow_residue(plan, x, modulus.once), (uint64_t)residue);
}

// Half of the time, the low part of this q is as large or as small as it can be.
static u128 draw_narrow_modulus(Random *random, unsigned bits, unsigned split) {
    u128 q = skewed(random, bits), unit = (u128)1 << split;
    if (random_word(random) % 2)
        q = (q & ~u128_ones(split)) | (random_word(random) % 2 ? unit - 1 : 0);
    return q | 1;
}

TEST(narrow_steps_keep_their_bounds_from_their_edges) {
    Random random = random_seeded(11);
    for (unsigned split = 0; split <= NARROW_MAX_SPLIT; split++) {
        unsigned least = 2 * split + NARROW_LEAST_BITS, most = NARROW_HIGH_BITS + split;
        const NarrowPlan plan = narrow_plan(1000, least, most);
        const double scale = plan.ladder.scale;
        for (int round = 0; round < rounds(split == NARROW_MAX_SPLIT ? 60000 : 3000); round++) {
            u128 q = draw_narrow_modulus(&random, round % 3 ? most : least, split);
            const unsigned bound = narrow_bound(&plan, q);
            Fp64 x = draw_operand(&random, q, split, bound);
            check_narrow(&plan, x, q);

            // Smaller sizes must work too, down to those whose square is lost in the bias, and on
            // to 0.
            check_narrow(
                &plan, (Fp64){trunc(ldexp(x.high / scale, -1 - round / 3 % 52)) * scale, x.low}, q);

            NarrowDivisor parts = narrow_modulus_of(&plan, q).once;
            Fp64 modulus = {parts.high, parts.low};
            Fp64 y = fp64_shift(&plan.ladder, x, ldexp(1, FP64_MAX_SHIFT), modulus, parts.inverse);
            assert_true(check_fp64(&plan.ladder, y, q, bound) ==
                        (check_fp64(&plan.ladder, x, q, bound + 1) << FP64_MAX_SHIFT) % q);
        }
    }
}

// The second digit is least or greatest where the first is as good as a tie. Its rounding, and that
// of its product with q.low, must hold there too.
TEST(a_narrow_square_is_exact_where_its_second_digit_is_extreme) {
    Random random = random_seeded(12);
    const NarrowPlan plan = narrow_plan(1000, 76, 76);
    int least = 0, greatest = 0;
    mpz_t root;
    mpz_init(root);
    for (int round = 0; round < rounds(20000); round++) {
        const bool twice = round % 2;
        const unsigned half_grain = 50 - twice;
        u128 q = draw_narrow_modulus(&random, 76, NARROW_MAX_SPLIT);
        number_to_mpz(root, q * (random_below(&random, q * 3 / 2 >> half_grain) | 1));
        mpz_mul_2exp(root, root, half_grain);
        mpz_sqrt(root, root);
        u128 near = number_from_mpz(root) + random_below(&random, 1 << 26) - (1 << 25);
        Fp64 x = narrow_split(near, NARROW_MAX_SPLIT);
        check_narrow(&plan, x, q);
        NarrowSum sum = narrow_first_digit(narrow_product(&plan, x.high, x.high),
                                           narrow_modulus_of(&plan, q), twice);
        double halves = ldexp(sum.large / (double)q, -(int)half_grain);
        least += halves < 5.001;
        greatest += halves > 6.999;
    }
    mpz_clear(root);
    assert_true(least > rounds(2000) && greatest > rounds(2000));
    assert_int_equal(least + greatest, rounds(20000));
}

// A factor's residue is 1, and whatever multiple of q is left over must not hide it.
TEST(a_narrow_residue_is_right_beside_each_multiple_of_q) {
    Random random = random_seeded(13);
    for (int round = 0; round < rounds(2000); round++) {
        unsigned bits = NARROW_LEAST_BITS + (unsigned)round % 66;
        const NarrowPlan plan = narrow_plan(1000, bits, bits);
        u128 q = draw_narrow_modulus(&random, bits, plan.ladder.split);
        for (int times = -3; times <= 3; times++)
            for (int rest = -2; rest <= 2; rest++) {
                i128 value = times * (i128)q + rest, low = value % (i128)plan.ladder.scale;
                Fp64 x = {(double)(value - low), (double)low};
                assert_int_equal(narrow_residue(&plan, x, narrow_modulus_of(&plan, q).once),
                                 (uint64_t)((u128)((i128)q + rest) % q));
            }
    }
}
