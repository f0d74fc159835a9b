// The multiplicative order of 2 modulo a number says which Mersenne numbers that number divides.
#pragma once

#include <gmp.h>

#include "common/base/error.h"

// Finds the least n > 0 with 2^n = 1 (mod modulus), for an odd modulus. That takes factoring, so it
// fails if factorize() cannot split the modulus, or one of its prime factors less one.
bool order_of_two(mpz_t order, const mpz_t modulus, Error *error);
