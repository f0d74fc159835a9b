// Tests the FP64, mixed and integer arithmetic that GPUs and CPUs share. It is compiled for the
// host here, and compared with GMP at every width and at the edges of its bounds.
#include "kernels/arith/mixed_power.h"
#include "kernels/arith/montgomery.h"
#include "tests/unit/operands.h"

TEST(fp64_powers_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(1);
    for (unsigned least = 5; least <= 92; least++)
        for (unsigned most = least; most <= fp64_max_bits(least); most++)
            for (int round = 0; round < rounds(most == fp64_max_bits(least) ? 40 : 3); round++) {
                Progression drawn = draw_progression(&random, least, most);
                uint64_t p = draw_exponent(&random, most), powers[POWER_LANES];
                Fp64Plan plan = fp64_plan(p, least, most);
                Fp64Base base = fp64_base(&plan, drawn.first, drawn.stride);
                fp64_powers(&plan, &base, drawn.index, powers);
                check_powers(p, &drawn, powers);
            }
    assert_int_equal(fp64_max_bits(92), 92);
    assert_int_equal(fp64_max_bits(128), 92);
}

TEST(fp64_steps_keep_their_bounds_from_their_edges) {
    Random random = random_seeded(2);
    for (unsigned split = 0; split <= FP64_MAX_SPLIT; split++) {
        unsigned least = GREATER(2 * split + 4, 5), most = FP64_HIGH_BITS + split;
        Fp64Plan plan = fp64_plan(1000, least, most);
        for (int round = 0; round < rounds(20000); round++) {
            u128 q = skewed(&random, round % 2 ? least : most) | 1;
            Fp64Base base = fp64_base(&plan, q, 0);
            Fp64 modulus = fp64_candidate(&plan, &base, 0), x = draw_operand(&random, q, split, 93);
            bool twice = round / 2 % 2;
            double inverse = 1 / (modulus.high + modulus.low);
            i128 before = (i128)x.high + (i128)x.low;
            Fp64 y = fp64_square(&plan, x, modulus, inverse, twice);
            assert_true(check_fp64(&plan, y, q, 93) ==
                        scaled_square((u128)(before + (i128)q), twice, q));

            y = fp64_shift(&plan, x, ldexp(1, FP64_MAX_SHIFT), modulus, inverse);
            u128 shifted = (u128)(before + (i128)q) % q;
            for (int i = 0; i < 2; i++) shifted = (shifted << FP64_MAX_SHIFT / 2) % q;
            assert_true(check_fp64(&plan, y, q, 93) == shifted);
        }
    }
}

TEST(mixed_powers_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(6);
    for (unsigned least = MIXED_LEAST_BITS; least <= MIXED_MOST_BITS; least++)
        for (unsigned most = least; most <= mixed_max_bits(least); most++)
            for (int round = 0;
                 round < rounds(most == MIXED_MOST_BITS || most == LOOSE_MOST_BITS ? 40 : 3);
                 round++) {
                Progression drawn = draw_progression(&random, least, most);
                uint64_t p = draw_exponent(&random, most), powers[POWER_LANES];
                MixedPlan plan = mixed_plan(p, least, most);
                MixedBase base = mixed_base(drawn.first, drawn.stride);
                mixed_powers(&plan, &base, drawn.index, powers);
                check_powers(p, &drawn, powers);
            }
    assert_int_equal(mixed_max_bits(MIXED_LEAST_BITS - 1), 0);
}

static const i128 MIXED_ERROR = 11 << 26; // 5.5 U

// Draws a number at or near 0.6 q, whose estimate is often as far off as it may be.
static Mixed draw_mixed(Random *random, u128 q, i128 *value) {
    i128 limit = (i128)(q * 6 / 10) - 2 * MIXED_ERROR;
    i128 size = limit - (i128)random_below(random, random_word(random) % 2 ? q / 999 : (u128)limit);
    double estimate = (double)(random_word(random) % 2 ? size : -size);
    i128 error = random_word(random) % 2 ? MIXED_ERROR : (i128)random_below(random, MIXED_ERROR);
    *value = (i128)estimate + (random_word(random) % 2 ? error : -error);
    return (Mixed){estimate * 0x1p-32, (uint32_t)*value};
}

// Requires the bounds that hold between steps, and returns x mod q.
static u128 check_mixed(Mixed x, u128 q) {
    i128 estimate = (i128)(x.estimate * 0x1p32);
    i128 error = (int32_t)(x.word - (uint32_t)estimate), value = estimate + error;
    assert_true(error >= -MIXED_ERROR && error <= MIXED_ERROR);
    assert_true((u128)(value < 0 ? -value : value) * 10 < q * 6);
    return (u128)(value + (i128)q) % q;
}

TEST(mixed_steps_keep_their_bounds_from_their_edges) {
    Random random = random_seeded(7);
    const MixedConstants constants = mixed_constants();
    for (int round = 0; round < rounds(400000); round++) {
        unsigned spread = MIXED_MOST_BITS - MIXED_LEAST_BITS + 1, edge = (unsigned)round % 4;
        unsigned bits = edge > 1
                            ? MIXED_MOST_BITS
                            : MIXED_LEAST_BITS + edge * (unsigned)random_below(&random, spread);
        u128 q = skewed(&random, bits) | 1;
        MixedBase base = mixed_base(q, 0);
        MixedModulus modulus = mixed_candidate(&base, 0);
        i128 value;
        Mixed x = draw_mixed(&random, q, &value);
        u128 residue = (u128)(value + (i128)q) % q;
        bool twice = round / 4 % 2;
        assert_true(check_mixed(mixed_square(&constants, x, modulus, twice), q) ==
                    scaled_square(residue, twice - MIXED_RADIX_BITS, q));
        assert_true(check_mixed(mixed_shift(&constants, x, ldexp(1, MIXED_MAX_SHIFT), 0, modulus),
                                q) == (residue << MIXED_MAX_SHIFT) % q);
        assert_int_equal(mixed_residue(&constants, x, modulus), (uint64_t)residue);

        // The estimate alone cannot tell the sign of a number this small.
        i128 tiny = round % 7 - 3;
        Mixed near_zero = {(double)(round % 2 ? MIXED_ERROR - 3 : 3 - MIXED_ERROR) * 0x1p-32,
                           (uint32_t)tiny};
        assert_int_equal(mixed_residue(&constants, near_zero, modulus),
                         (uint64_t)((u128)(tiny + (i128)q) % q));
    }
}

TEST(loose_squarings_keep_their_bounds_from_their_edges) {
    const MixedConstants constants = mixed_constants();
    const i128 unit = 1 << 27, most_error = unit * 17 / 10;
    Random random = random_seeded(9);
    for (int round = 0; round < rounds(400000); round++) {
        unsigned narrower = (unsigned)random_below(&random, LOOSE_MOST_BITS - MIXED_LEAST_BITS + 1);
        u128 q = skewed(&random, LOOSE_MOST_BITS - (round % 4 ? 0 : narrower)) | 1;
        MixedBase base = mixed_base(q, 0);
        MixedModulus modulus = mixed_candidate(&base, 0);
        modulus.unbias += LOOSE_ROUNDER;

        i128 limit = (i128)(q * 133 / 100) - most_error;
        i128 size = limit - (i128)random_below(&random, round % 3 ? q / 999 : (u128)limit);
        i128 estimate = size / unit * unit * (random_word(&random) % 2 ? 1 : -1);
        i128 value = estimate + (random_word(&random) % 2 ? most_error : -most_error);
        Mixed x = {LOOSE_ROUNDER - (double)estimate * 0x1p-32, (uint32_t)value};
        bool twice = round / 4 % 2;
        Mixed y = loose_square(&constants, x, modulus, twice);

        u128 expected = scaled_square((u128)(value + 2 * (i128)q), twice - MIXED_RADIX_BITS, q);
        estimate = (i128)((LOOSE_ROUNDER - y.estimate) * 0x1p32);
        i128 error = (int32_t)(y.word - (uint32_t)estimate), result = estimate + error;
        assert_true(error >= -most_error && error <= most_error);
        assert_true((u128)(result < 0 ? -result : result) * 100 < q * 133);
        assert_true((u128)(2 * (i128)q - result) % q == expected);

        // The ordinary squaring takes over from there.
        modulus = mixed_candidate(&base, 0);
        x.estimate = LOOSE_ROUNDER - x.estimate;
        assert_true(check_mixed(mixed_square(&constants, x, modulus, twice), q) == expected);
    }
}

TEST(integer_powers_agree_with_gmp_at_every_width) {
    Random random = random_seeded(3);
    for (int limbs = 2; limbs <= MONT_MAX_LIMBS; limbs++)
        for (unsigned most = 2; most <= mont_max_bits(limbs); most++)
            for (int round = 0; round < rounds(most == mont_max_bits(limbs) ? 400 : 12); round++) {
                unsigned least = round % 2 ? most : 2 + (unsigned)random_below(&random, most - 1);
                Progression drawn = draw_progression(&random, least, most);
                uint64_t p =
                    round % 5 ? draw_exponent(&random, most) : (uint64_t)random_below(&random, 300);
                uint64_t powers[POWER_LANES];
                MontPlan plan = mont_plan(p, least, limbs);
                MontBase base = mont_base(drawn.first, drawn.stride);
                mont_powers(&plan, &base, drawn.index, powers, limbs);
                check_powers(p, &drawn, powers);
            }
    assert_int_equal(mont_max_bits(MONT_MAX_LIMBS), 128);
}

// Returns x + q, which may need 129 bits.
static Limbs add_limbs(u128 x, u128 q) {
    MontBase base = mont_base(x, q);
    return mont_candidate(&base, 1, MONT_MAX_LIMBS);
}

// Requires x < 2q, and returns x mod q.
static u128 reduced(Limbs x, u128 q) {
    u128 value = 0;
    for (int i = 0; i < MONT_MAX_LIMBS; i++) {
        assert_true(x.limb[i] <= MONT_MASK);
        value |= (u128)x.limb[i] << (MONT_LIMB_BITS * i);
    }
    uint32_t beyond = x.limb[4] >> (128 - 4 * MONT_LIMB_BITS);
    assert_true(beyond == 0 || (beyond == 1 && value < q));
    if (beyond || value >= q) value -= q;
    assert_true(value < q);
    return value;
}

TEST(integer_steps_stay_below_2q_from_just_below_it) {
    Random random = random_seeded(4);
    for (int limbs = 2; limbs <= MONT_MAX_LIMBS; limbs++)
        for (int round = 0; round < rounds(60000); round++) {
            unsigned bits = round % 2
                                ? mont_max_bits(limbs)
                                : 2 + (unsigned)random_below(&random, mont_max_bits(limbs) - 1);
            u128 q = skewed(&random, bits) | 1,
                 x = q - 1 - skewed(&random, 1 + (unsigned)random_below(&random, bits)) % q;
            Limbs modulus = mont_limbs(q), operand = add_limbs(x, q);
            bool twice = round / 2 % 2;
            Limbs square =
                mont_square(operand, modulus, word_minus_inverse(modulus.limb[0]), twice, limbs);
            assert_true(reduced(square, q) == scaled_square(x, twice - MONT_LIMB_BITS * limbs, q));
            assert_int_equal(mont_residue(operand, modulus, limbs), (uint64_t)x);
            assert_int_equal(mont_residue(mont_limbs(x), modulus, limbs), (uint64_t)x);

            Limbs shifted = mont_shift(operand, modulus, mont_reciprocal(modulus, limbs),
                                       MONT_MAX_SHIFT, limbs);
            for (int i = 0; i < MONT_MAX_SHIFT; i++) x = x >= q - x ? x - (q - x) : 2 * x;
            assert_true(reduced(shifted, q) == x);
        }
}
