// The kernels' arithmetic, compiled for the host, against GMP: at every width and at its bounds.
#include "common/primes.h"
#include "kernels/arith/mixed_power.h"
#include "kernels/fibonacci/narrow_ladder.h"
#include "tests/unit/support.h"

typedef __int128 i128;

// (x^2 * 2^shift) mod q, for a shift of either sign.
static u128 scaled_square(u128 x, int shift, u128 q) {
    mpz_t value, modulus, scale;
    mpz_inits(value, modulus, NULL);
    number_to_mpz(value, x);
    number_to_mpz(modulus, q);
    mpz_init_set_ui(scale, shift < 0 ? 0 : 2);
    if (shift < 0) mpz_cdiv_q_2exp(scale, modulus, 1); // 1/2
    mpz_powm_ui(scale, scale, (unsigned long)(shift < 0 ? -shift : shift), modulus);
    mpz_mul(value, value, value);
    mpz_mul(value, value, scale);
    mpz_mod(value, value, modulus);
    u128 result = number_from_mpz(value);
    mpz_clears(value, modulus, scale, NULL);
    return result;
}

// A progression whose candidates all have from `least` to `most` bits, and indices into it that
// include both ends.
typedef struct {
    u128 first, stride;
    uint32_t index[POWER_LANES];
} Progression;

static Progression draw_progression(Random *random, unsigned least, unsigned most) {
    u128 first = skewed(random, least) | 1, last = skewed(random, most) | 1;
    Progression drawn = {.first = LESSER(first, last)};
    u128 room = (GREATER(first, last) - drawn.first) / 2;
    uint32_t steps = (uint32_t)LESSER(room, (1U << POWER_INDEX_BITS) - 1);
    drawn.stride = steps ? room / steps * 2 : 0;
    for (int i = 1; i < POWER_LANES; i++)
        drawn.index[i] = i == 1 ? steps : (uint32_t)random_below(random, steps + 1);
    return drawn;
}

// Any exponent with 2^exponent > q: the shortest ones, and up to 64 bits.
static uint64_t draw_exponent(Random *random, unsigned most_bits) {
    if (random_word(random) % 4 == 0) return most_bits + (uint64_t)random_below(random, 300);
    return (uint64_t)skewed(random, 9 + (unsigned)random_below(random, 56));
}

static void check_powers(uint64_t p, const Progression *drawn, const uint64_t *powers) {
    for (int i = 0; i < POWER_LANES; i++) {
        u128 q = drawn->first + drawn->index[i] * drawn->stride;
        if (powers[i] != (uint64_t)power_of_two(p, q))
            fail_msg("2^%s mod %s is wrong", number_text(p).text, number_text(q).text);
    }
}

TEST(fp64_powers_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(1);
    for (unsigned least = 5; least <= 92; least++)
        for (unsigned most = least; most <= fp64_reach(least); most++)
            for (int round = 0; round < rounds(most == fp64_reach(least) ? 40 : 3); round++) {
                Progression drawn = draw_progression(&random, least, most);
                uint64_t p = draw_exponent(&random, most), powers[POWER_LANES];
                Fp64Plan plan = fp64_plan(p, least, most);
                Fp64Base base = fp64_base(&plan, drawn.first, drawn.stride);
                fp64_powers(&plan, &base, drawn.index, powers);
                check_powers(p, &drawn, powers);
            }
    assert_int_equal(fp64_reach(92), 92);
    assert_int_equal(fp64_reach(128), 92);
}

// An x at or near the limits that a squaring allows: |x| < q percent / 100 and |low| <= S.
static Fp64 draw_operand(Random *random, u128 q, unsigned split, unsigned percent) {
    i128 unit = (i128)1 << split, limit = (i128)(q * percent / 100);
    i128 size = random_word(random) % 2 ? limit - (i128)random_below(random, q / 1000 + 1)
                                        : (i128)random_below(random, (u128)limit);
    i128 low = random_word(random) % 2 ? unit : (i128)random_below(random, (u128)unit + 1);
    low = split ? (random_word(random) % 2 ? low : -low) : 0;
    i128 high = (size - low) / unit * unit, sign = random_word(random) % 2 ? 1 : -1;
    return (Fp64){(double)(sign * high), (double)(sign * low)};
}

// Requires the bounds that hold between steps, and returns x mod q.
static u128 check_fp64(const Fp64Plan *plan, Fp64 x, u128 q, unsigned percent) {
    i128 value = (i128)x.high + (i128)x.low;
    assert_true(fmod(x.high, plan->scale) == 0 && fabs(x.low) <= plan->scale &&
                x.low == floor(x.low));
    assert_true((u128)(value < 0 ? -value : value) * 100 < q * percent);
    return (u128)(value + (i128)q) % q;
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

TEST(narrow_powers_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(10);
    for (unsigned least = NARROW_LEAST_BITS; least <= 76; least++)
        for (unsigned most = least; most <= narrow_reach(least); most++)
            for (int round = 0; round < rounds(most == narrow_reach(least) ? 30 : 2); round++) {
                Progression drawn = draw_progression(&random, least, most);
                uint64_t p = draw_exponent(&random, most), powers[POWER_LANES];
                NarrowPlan plan = narrow_plan(p, least, most);
                NarrowBase base = narrow_base(&plan, drawn.first, drawn.stride);
                narrow_powers(&plan, &base, drawn.index, powers);
                check_powers(p, &drawn, powers);
            }
    assert_int_equal(narrow_reach(NARROW_LEAST_BITS - 1), 0);
    assert_int_equal(narrow_reach(128), 76);
}

static NarrowModulus narrow_modulus_of(const NarrowPlan *plan, u128 q) {
    NarrowBase base = narrow_base(plan, q, 0);
    return narrow_candidate(plan, &base, 0);
}

// Squares x both ways, and takes its residue.
static void check_narrow(const NarrowPlan *plan, Fp64 x, u128 q) {
    NarrowModulus modulus = narrow_modulus_of(plan, q);
    u128 residue = check_fp64(&plan->ladder, x, q, 90);
    NarrowSum sum = narrow_add_cross(narrow_square_high(plan, x, modulus), x);
    for (int twice = 0; twice < 2; twice++) {
        Fp64 y = narrow_finish(plan, sum, x.low, modulus, twice);
        assert_true(check_fp64(&plan->ladder, y, q, twice ? 90 : 70) ==
                    scaled_square(residue, twice, q));
    }
    assert_int_equal(narrow_residue(plan, x, modulus), (uint64_t)residue);
}

// Half of the time, the low part of this q is as large as it can be.
static u128 draw_narrow_modulus(Random *random, unsigned bits, unsigned split) {
    u128 q = skewed(random, bits), half = (u128)1 << split >> 1;
    if (random_word(random) % 2)
        q = (q & ~u128_ones(split)) | (half - (half && random_word(random) % 2));
    return q | 1;
}

TEST(narrow_steps_keep_their_bounds_from_their_edges) {
    Random random = random_seeded(11);
    for (unsigned split = 0; split <= NARROW_MAX_SPLIT; split++) {
        unsigned least = 2 * split + NARROW_LEAST_BITS, most = NARROW_HIGH_BITS + split;
        NarrowPlan plan = narrow_plan(1000, least, most);
        for (int round = 0; round < rounds(split == NARROW_MAX_SPLIT ? 100000 : 6000); round++) {
            u128 q = draw_narrow_modulus(&random, round % 2 ? least : most, split);
            Fp64 x = draw_operand(&random, q, split, 90);
            check_narrow(&plan, x, q);

            // Any smaller size, down to those that have no first digit, and on to 0.
            double scale = plan.ladder.scale;
            check_narrow(
                &plan, (Fp64){trunc(ldexp(x.high / scale, -1 - round / 2 % 52)) * scale, x.low}, q);

            NarrowDivisor parts = narrow_modulus_of(&plan, q).once;
            Fp64 modulus = {parts.high, parts.low};
            Fp64 y = fp64_shift(&plan.ladder, x, ldexp(1, FP64_MAX_SHIFT), modulus, parts.inverse);
            assert_true(check_fp64(&plan.ladder, y, q, 90) ==
                        (check_fp64(&plan.ladder, x, q, 90) << FP64_MAX_SHIFT) % q);
        }
    }
}

// The first digit leaves next to nothing if q divides x^2 / G or so. That happens once in 2^23
// squarings or less, so random operands would not show whether the bias does its work.
TEST(a_narrow_square_is_exact_where_its_parts_cancel) {
    Random random = random_seeded(12);
    const NarrowPlan plan = narrow_plan(1000, 76, 76);
    int cancelled = 0;
    mpz_t root;
    mpz_init(root);
    for (int round = 0; round < rounds(30000); round++) {
        u128 q = draw_narrow_modulus(&random, 76, NARROW_MAX_SPLIT);
        number_to_mpz(root, q * (1 + random_below(&random, q * 8 / 10 >> 50)));
        mpz_mul_2exp(root, root, 50);
        mpz_sqrt(root, root);
        Fp64 x = narrow_split(&plan.ladder, number_from_mpz(root));
        check_narrow(&plan, x, q);
        NarrowSum sum = narrow_square_high(&plan, x, narrow_modulus_of(&plan, q));
        cancelled += fabs(narrow_add_cross(sum, x).large) < 0x1p80;
    }
    mpz_clear(root);
    assert_int_equal(cancelled, rounds(30000));
}

TEST(mixed_powers_agree_with_gmp_for_every_pair_of_widths) {
    Random random = random_seeded(6);
    for (unsigned least = MIXED_LEAST_BITS; least <= MIXED_MOST_BITS; least++)
        for (unsigned most = least; most <= mixed_reach(least); most++)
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
    assert_int_equal(mixed_reach(MIXED_LEAST_BITS - 1), 0);
}

static const i128 MIXED_ERROR = 11 << 26; // 5.5 U

// A number at or near 0.6 q, whose estimate is as far off as it may be.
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
        for (unsigned most = 2; most <= mont_reach(limbs); most++)
            for (int round = 0; round < rounds(most == mont_reach(limbs) ? 400 : 12); round++) {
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
    assert_int_equal(mont_reach(MONT_MAX_LIMBS), 128);
}

// x + q, which may need 129 bits.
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
            unsigned bits = round % 2 ? mont_reach(limbs)
                                      : 2 + (unsigned)random_below(&random, mont_reach(limbs) - 1);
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

static void check_fibonacci(uint64_t n, const Progression *drawn, const uint64_t *residues) {
    for (int i = 0; i < POWER_LANES; i++) {
        u128 q = drawn->first + drawn->index[i] * drawn->stride;
        if (residues[i] != (uint64_t)five_fibonacci(n, q))
            fail_msg("5 F(%s) mod %s is wrong", number_text(n).text, number_text(q).text);
    }
}

// Most rounds go to the widths where a kind of arithmetic ends.
TEST(lucas_ladders_agree_with_gmp_at_every_width) {
    Random random = random_seeded(8);
    for (unsigned most = 4; most <= 128; most++) {
        bool is_edge =
            most == 55 || most == 76 || most == 78 || most == 92 || most % 30 == 27 || most == 128;
        for (int round = 0; round < rounds(is_edge ? 100 : 4); round++) {
            unsigned least = round % 2 ? most : 4 + (unsigned)random_below(&random, most - 3);
            Progression drawn = draw_progression(&random, least, most);
            uint64_t n = draw_exponent(&random, 3) | 1, residues[POWER_LANES];
            LucasInteger integer = lucas_integer_plan(n, least);
            MontBase limbs = mont_base(drawn.first, drawn.stride);
            lucas_integer(&integer, &limbs, drawn.index, residues,
                          GREATER((int)(most + 32) / 30, 2));
            check_fibonacci(n, &drawn, residues);
            if (most <= lucas_fp64_reach(least)) {
                LucasFp64 plan = lucas_fp64_plan(n, least, most);
                Fp64Base base = fp64_base(&plan.arithmetic, drawn.first, drawn.stride);
                lucas_fp64(&plan, &base, drawn.index, residues);
                check_fibonacci(n, &drawn, residues);
            }
            if (most <= lucas_narrow_reach(least)) {
                LucasNarrow plan = lucas_narrow_plan(n, least, most);
                NarrowBase base = narrow_base(&plan.arithmetic, drawn.first, drawn.stride);
                lucas_narrow(&plan, &base, drawn.index, residues);
                check_fibonacci(n, &drawn, residues);
            }
            if (most <= lucas_mixed_reach(least)) {
                LucasMixed plan = lucas_mixed_plan(n, least);
                MixedBase base = mixed_base(drawn.first, drawn.stride);
                lucas_mixed(&plan, &base, drawn.index, residues);
                check_fibonacci(n, &drawn, residues);
            }
        }
    }
}
