// Finds the multiplicative order of 2 by starting from a multiple of it, and dividing out each
// prime that is not needed.
#include "common/math/order.h"

#include "common/math/factorize.h"

static bool is_period(const mpz_t exponent, const mpz_t modulus) {
    mpz_t power;
    mpz_init_set_ui(power, 2);
    mpz_powm(power, power, exponent, modulus);
    mpz_sub_ui(power, power, 1);
    bool is_one = mpz_divisible_p(power, modulus);
    mpz_clear(power);
    return is_one;
}

// Finds Euler's totient, which is a multiple of the order. Returns false if the modulus cannot be
// factored with this effort.
static bool find_totient(mpz_t totient, const mpz_t modulus, unsigned effort) {
    PrimeFactors factors;
    bool ok = factorize(&factors, modulus, effort) && !mpz_cmp_ui(factors.rest, 1);
    mpz_set(totient, modulus);
    for (size_t i = 0; ok && i < factors.count; i++) {
        mpz_divexact(factors.rest, totient, factors.items[i]);
        mpz_sub(totient, totient, factors.rest);
    }
    factorize_clear(&factors);
    return ok;
}

// Turns a multiple of the order into the order. A part of it that resists factoring is no obstacle
// if the order does without that part, as it does for most divisors of Mersenne numbers.
static bool reduce(mpz_t period, const mpz_t modulus, unsigned effort) {
    PrimeFactors factors;
    bool ok = factorize(&factors, period, effort);
    mpz_t shorter;
    mpz_init(shorter);
    mpz_divexact(shorter, period, factors.rest);
    ok = ok && is_period(shorter, modulus);
    if (ok) mpz_set(period, shorter);
    for (size_t i = 0; ok && i < factors.count; i++)
        while (mpz_divisible_p(period, factors.items[i])) {
            mpz_divexact(shorter, period, factors.items[i]);
            if (!is_period(shorter, modulus)) break;
            mpz_set(period, shorter);
        }
    mpz_clear(shorter);
    factorize_clear(&factors);
    return ok;
}

bool order_of_two(mpz_t order, const mpz_t modulus, Error *error) {
    // modulus - 1 is a period of every prime, and of every divisor of 2^p - 1 for a prime p.
    mpz_sub_ui(order, modulus, 1);
    bool has_period = mpz_sgn(order) && is_period(order, modulus);
    for (unsigned effort = 0; effort <= FACTORIZE_MOST; effort++) {
        has_period = has_period || find_totient(order, modulus, effort);
        if (has_period && reduce(order, modulus, effort)) return true;
    }
    return FAIL(error, ERROR_SYSTEM,
                "finding this order takes a factorisation that is out of reach");
}
