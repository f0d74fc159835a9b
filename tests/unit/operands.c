// Draws operands at and near the bounds of the kernels' arithmetic, and checks its results on GMP.
#include "tests/unit/operands.h"

u128 scaled_square(u128 x, int shift, u128 q) {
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

Progression draw_progression(Random *random, unsigned least, unsigned most) {
    u128 first = skewed(random, least) | 1, last = skewed(random, most) | 1;
    Progression drawn = {.first = LESSER(first, last)};
    u128 room = (GREATER(first, last) - drawn.first) / 2;
    uint32_t steps = (uint32_t)LESSER(room, (1U << POWER_INDEX_BITS) - 1);
    drawn.stride = steps ? room / steps * 2 : 0;
    for (int i = 1; i < POWER_LANES; i++)
        drawn.index[i] = i == 1 ? steps : (uint32_t)random_below(random, steps + 1);
    return drawn;
}

uint64_t draw_exponent(Random *random, unsigned most_bits) {
    if (random_word(random) % 4 == 0) return most_bits + (uint64_t)random_below(random, 300);
    return (uint64_t)skewed(random, 9 + (unsigned)random_below(random, 56));
}

void check_powers(uint64_t p, const Progression *drawn, const uint64_t *powers) {
    for (int i = 0; i < POWER_LANES; i++) {
        u128 q = drawn->first + drawn->index[i] * drawn->stride;
        if (powers[i] != (uint64_t)power_of_two(p, q))
            fail_msg("2^%s mod %s is wrong", number_text(p).text, number_text(q).text);
    }
}

Fp64 draw_operand(Random *random, u128 q, unsigned split, unsigned percent) {
    i128 unit = (i128)1 << split, limit = (i128)(q * percent / 100);
    i128 size = random_word(random) % 2 ? limit - (i128)random_below(random, q / 1000 + 1)
                                        : (i128)random_below(random, (u128)limit);
    i128 low = random_word(random) % 2 ? unit : (i128)random_below(random, (u128)unit + 1);
    low = split ? (random_word(random) % 2 ? low : -low) : 0;
    i128 high = (size - low) / unit * unit, sign = random_word(random) % 2 ? 1 : -1;
    return (Fp64){(double)(sign * high), (double)(sign * low)};
}

u128 check_fp64(const Fp64Plan *plan, Fp64 x, u128 q, unsigned percent) {
    i128 value = (i128)x.high + (i128)x.low;
    assert_true(fmod(x.high, plan->scale) == 0 && fabs(x.low) <= plan->scale &&
                x.low == floor(x.low));
    assert_true((u128)(value < 0 ? -value : value) * 100 < q * percent);
    return (u128)(value + 2 * (i128)q) % q;
}
