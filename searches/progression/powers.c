// The coordinator's arithmetic for the numbers 2^p - 1 and (2^p + 1) / 3, on GMP.
#include "searches/progression/powers.h"

#include "common/math/number.h"

static unsigned long denominator(const Family *family) {
    return family->addend > 0 ? 3 : 1;
}

static void add_addend(const Family *family, mpz_t power) {
    (family->addend > 0 ? mpz_add_ui : mpz_sub_ui)(power, power, 1);
}

void powers_number(const Family *family, mpz_t number, uint64_t p) {
    mpz_ui_pow_ui(number, 2, p);
    add_addend(family, number);
    mpz_divexact_ui(number, number, denominator(family));
}

u128 powers_residue(const Family *family, uint64_t p, u128 q) {
    const mp_limb_t two = 2, limbs[] = {(mp_limb_t)q, (mp_limb_t)(q >> 64)};
    mpz_t base, modulus, power;
    mpz_init(power);
    mpz_powm_ui(power, mpz_roinit_n(base, &two, 1), p, mpz_roinit_n(modulus, limbs, 2));
    u128 residue = number_from_mpz(power);
    mpz_clear(power);
    return (family->addend > 0 ? q - residue : residue) - 1;
}

// d divides N(p) if and only if d times the denominator divides 2^p plus the addend.
bool powers_divides(const Family *family, const char *name, const mpz_t divisor, bool *answer,
                    Error *error) {
    mpz_t exponent, power, modulus;
    mpz_inits(exponent, modulus, NULL);
    mpz_init_set_ui(power, 2);
    bool ok = progression_read_name(family, name, exponent, error) &&
              (family->addend < 0 || mpz_odd_p(exponent) ||
               FAIL(error, ERROR_INPUT, "%s is not an integer: its exponent must be odd",
                    text_excerpt(name).text));
    if (ok) {
        mpz_mul_ui(modulus, divisor, denominator(family));
        mpz_powm(power, power, exponent, modulus);
        add_addend(family, power);
        *answer = mpz_divisible_p(power, modulus);
    }
    mpz_clears(exponent, power, modulus, NULL);
    return ok;
}
