// The coordinator's arithmetic for power towers, on GMP. It reduces a tower by Euler's totient, as
// a textbook would, and shares no code with the kernels, which use periods of their own.
#include "searches/trimod/tower.h"

#include "common/math/factorize.h"

// Sets `value` to as much of the tower's top as can be written down, and returns how many entries
// lie below that. An entry of 1 makes everything above it irrelevant.
static size_t evaluate_top(mpz_t value, const Tower *tower) {
    size_t below = 0;
    while (below < tower->height && tower->entries[below] != 1) below++;
    mpz_set_ui(value, 1);
    for (; below; below--) {
        uint64_t base = tower->entries[below - 1];
        if (mpz_cmp_ui(value, TOWER_EXACT_BITS / u128_bits(base | 1)) > 0) break;
        mpz_ui_pow_ui(value, base, mpz_get_ui(value));
    }
    return below;
}

bool tower_value(mpz_t value, const Tower *tower) {
    return !evaluate_top(value, tower);
}

static bool totient(mpz_t result, const mpz_t n, Error *error) {
    PrimeFactors factors;
    bool ok = (factorize(&factors, n, FACTORIZE_MOST) || FAIL_MEMORY(error)) &&
              (!mpz_cmp_ui(factors.rest, 1) ||
               FAIL(error, ERROR_SYSTEM,
                    "reducing this tower takes the factors of a %zu-bit number, which are out of "
                    "reach",
                    mpz_sizeinbase(factors.rest, 2)));
    mpz_set(result, n);
    for (size_t i = 0; ok && i < factors.count; i++) {
        mpz_divexact(result, result, factors.items[i]);
        mpz_sub_ui(factors.items[i], factors.items[i], 1);
        mpz_mul(result, result, factors.items[i]);
    }
    factorize_clear(&factors);
    return ok;
}

// b^e modulo m depends only on e modulo phi(m) once e >= log2(m), whatever b and m share. An
// exponent too large to write down is that large, and so is the one that stands in for it here.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the tower is high
static bool reduce(mpz_t residue, const uint64_t *bases, size_t count, const mpz_t top,
                   const mpz_t modulus, Error *error) {
    if (!count || !mpz_cmp_ui(modulus, 1)) return mpz_mod(residue, top, modulus), true;
    mpz_t exponent, period;
    mpz_init_set(exponent, top);
    mpz_init(period);
    bool ok = count == 1 || (totient(period, modulus, error) &&
                             reduce(exponent, bases + 1, count - 1, top, period, error));
    mpz_add(exponent, exponent, period);
    mpz_set_ui(residue, bases[0]);
    mpz_powm(residue, residue, exponent, modulus);
    mpz_clears(exponent, period, NULL);
    return ok;
}

bool tower_modulo(mpz_t residue, const Tower *tower, const mpz_t modulus, Error *error) {
    mpz_t top;
    mpz_init(top);
    size_t count = evaluate_top(top, tower);
    bool is_decidable = !tower->is_taller || mpz_sizeinbase(modulus, 2) <= 64;
    bool ok = is_decidable ? reduce(residue, tower->entries, count, top, modulus, error)
                           : FAIL(error, ERROR_SYSTEM,
                                  "a tower over %d high can be tested only with a divisor below "
                                  "2^64",
                                  TOWER_MAX_HEIGHT);
    mpz_clear(top);
    return ok;
}
