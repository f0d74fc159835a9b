// Factoring on the host, with bounded effort.
#pragma once

#include <gmp.h>

#include "common/base/types.h"

// Effort 0 is trial division. Each step up costs about ten times more; FACTORIZE_MOST takes some
// seconds, and usually finds a factor of 20 digits. What fits 64 bits is always factored in full.
enum { FACTORIZE_MOST = 4 };

typedef struct {
    mpz_t *items; // distinct, in ascending order
    size_t count, capacity;
    mpz_t rest; // the part that was not split: 1, or a composite
} PrimeFactors;

// Finds what prime factors of n > 0 it can. False if memory ran out. Clear the result either way.
bool factorize(PrimeFactors *factors, const mpz_t n, unsigned effort);
void factorize_clear(PrimeFactors *factors);
