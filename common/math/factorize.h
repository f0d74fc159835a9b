// Factors numbers of modest size on the host, with bounded effort. It serves to split a composite
// divisor into primes, and to find orders.
#pragma once

#include <gmp.h>

#include "common/base/types.h"

// Effort 0 is trial division. Each step up costs about ten times more; FACTORIZE_MOST takes some
// seconds, and usually finds a factor of 20 digits. What fits 64 bits is always factored in full.
enum { FACTORIZE_MOST = 4 };

typedef struct {
    mpz_t *items; // The primes are distinct, and in ascending order.
    size_t count, capacity;
    mpz_t rest; // This is the part that was not split, and is 1 or composite.
} PrimeFactors;

// Finds as many prime factors of n > 0 as the effort allows. Returns false if memory ran out. The
// caller clears the result either way.
bool factorize(PrimeFactors *factors, const mpz_t n, unsigned effort);
void factorize_clear(PrimeFactors *factors);
