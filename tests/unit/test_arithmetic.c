// The kernels' arithmetic, compiled for the host, against GMP: at every width and at its bounds.
#include "common/primes.h"
#include "kernels/arith/fp64.h"
#include "kernels/arith/montgomery.h"
#include "kernels/progression/roots.h"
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

// An x at or near the limits that fp64_square allows: |x| < 0.93 q and |low| <= S.
static Fp64 draw_operand(Random *random, u128 q, unsigned split) {
    i128 unit = (i128)1 << split, limit = (i128)(q * 93 / 100);
    i128 size = random_word(random) % 2 ? limit - (i128)random_below(random, q / 1000 + 1)
                                        : (i128)random_below(random, (u128)limit);
    i128 low = random_word(random) % 2 ? unit : (i128)random_below(random, (u128)unit + 1);
    low = split ? (random_word(random) % 2 ? low : -low) : 0;
    i128 high = (size - low) / unit * unit, sign = random_word(random) % 2 ? 1 : -1;
    return (Fp64){(double)(sign * high), (double)(sign * low)};
}

TEST(an_fp64_squaring_keeps_its_bounds_from_their_edges) {
    Random random = random_seeded(2);
    for (unsigned split = 0; split <= FP64_MAX_SPLIT; split++) {
        unsigned least = GREATER(2 * split + 4, 5), most = FP64_HIGH_BITS + split;
        Fp64Plan plan = fp64_plan(1000, least, most);
        for (int round = 0; round < rounds(20000); round++) {
            u128 q = skewed(&random, round % 2 ? least : most) | 1;
            Fp64Base base = fp64_base(&plan, q, 0);
            Fp64 modulus = fp64_candidate(&plan, &base, 0), x = draw_operand(&random, q, split);
            bool twice = round / 2 % 2;
            Fp64 y = fp64_square(&plan, x, modulus, 1 / (modulus.high + modulus.low), twice);

            i128 before = (i128)x.high + (i128)x.low, after = (i128)y.high + (i128)y.low;
            assert_true(fmod(y.high, plan.scale) == 0 && fabs(y.low) <= plan.scale &&
                        y.low == floor(y.low));
            assert_true((u128)(after < 0 ? -after : after) * 100 < q * 93);
            assert_true((u128)(after + (i128)q) % q ==
                        scaled_square((u128)(before + (i128)q), twice, q));
        }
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
                mont_square(operand, modulus, mont_inverse(modulus.limb[0]), twice, limbs);
            assert_true(reduced(square, q) == scaled_square(x, twice - MONT_LIMB_BITS * limbs, q));
            assert_int_equal(mont_residue(operand, modulus, limbs), (uint64_t)x);
            assert_int_equal(mont_residue(mont_limbs(x), modulus, limbs), (uint64_t)x);

            Limbs shifted = mont_shift(operand, modulus, mont_reciprocal(modulus, limbs),
                                       MONT_MAX_SHIFT, limbs);
            for (int i = 0; i < MONT_MAX_SHIFT; i++) x = x >= q - x ? x - (q - x) : 2 * x;
            assert_true(reduced(shifted, q) == x);
        }
}

TEST(a_root_is_the_first_multiple_in_its_class) {
    Random random = random_seeded(5);
    for (int round = 0; round < rounds(100000); round++) {
        uint64_t p = prime_first((uint64_t)skewed(&random, 4 + (unsigned)random_below(&random, 60)),
                                 UINT64_MAX);
        uint64_t ceiling = (uint64_t)skewed(&random, 4 + (unsigned)random_below(&random, 27));
        uint32_t prime = (uint32_t)prime_last(13, GREATER(13, ceiling));
        Sweep sweep = {.step = 2 * (u128)p};
        sweep.first = random_below(&random, ~(u128)0 / sweep.step) * sweep.step + 1;
        RootSeed seed = root_seed(&sweep);
        uint32_t open_class = round % 3 ? (uint32_t)random_below(&random, WHEEL) : WHEEL - 1;
        uint32_t at = root_in_class(root_find(&seed, prime), prime, open_class);
        if (prime == p || prime % sweep.step == 1) {
            assert_int_equal(at, ROOT_NEVER);
        } else {
            assert_true(at < prime);
            assert_true(
                (sweep.first % prime + (open_class + (u128)WHEEL * at) * sweep.step) % prime == 0);
        }
    }
}
