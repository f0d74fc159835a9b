// Fermat's test of F(n) on GMP, in a form that can be cancelled even when it takes a minute.
#include "kernels/fibonacci_primes/probable_prime.h"

#include "common/math/primes.h"

// GMP's own power is faster than power_by_bits, but cannot be cancelled. It takes about half a
// second at this size.
enum { LONGEST_UNBROKEN_BITS = 15000 };

// Sets x to 3^(m - 1) mod m, a bit at a time, with Barrett's reduction. Returns false if cancelled.
static bool power_by_bits(mpz_t x, const mpz_t m, const Flag *cancel) {
    const size_t bits = mpz_sizeinbase(m, 2);
    mpz_t exponent, reciprocal, quotient;
    mpz_inits(exponent, reciprocal, quotient, NULL);
    mpz_sub_ui(exponent, m, 1);
    mpz_setbit(reciprocal, 2 * bits + 2);
    mpz_tdiv_q(reciprocal, reciprocal, m);
    mpz_set_ui(x, 1);
    size_t left = bits;
    for (; left && !flag_is_raised(cancel); left--) {
        mpz_mul(x, x, x);
        if (mpz_tstbit(exponent, left - 1)) mpz_mul_ui(x, x, 3);
        mpz_tdiv_q_2exp(quotient, x, bits - 1);
        mpz_mul(quotient, quotient, reciprocal);
        mpz_tdiv_q_2exp(quotient, quotient, bits + 3);
        mpz_submul(x, quotient, m);
        while (mpz_cmp(x, m) >= 0) mpz_sub(x, x, m); // The quotient is at most 2 too small.
    }
    mpz_clears(exponent, reciprocal, quotient, NULL);
    return !left;
}

bool probable_prime_test(uint32_t n, const Flag *cancel, bool *is_prime, uint64_t *residue) {
    mpz_t number, power, three;
    mpz_inits(number, power, NULL);
    mpz_init_set_ui(three, 3);
    mpz_fib_ui(number, n);
    mpz_sub_ui(power, number, 1);
    bool is_done = !flag_is_raised(cancel);
    if (cancel && mpz_sizeinbase(number, 2) > LONGEST_UNBROKEN_BITS)
        is_done = power_by_bits(power, number, cancel);
    else if (is_done)
        mpz_powm(power, three, power, number);
    // F(4) is the base itself, of which Fermat's test says nothing.
    bool passes = is_done && (!mpz_cmp_ui(power, 1) || !mpz_cmp(number, three));
    *is_prime = passes && prime_test_mpz(number);
    *residue = mpz_getlimbn(power, 0);
    mpz_clears(number, power, three, NULL);
    return is_done;
}
