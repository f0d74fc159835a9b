// The multiplicative order of 2.
#pragma once

#include <gmp.h>

#include "common/base/error.h"

// The least n > 0 with 2^n = 1 (mod modulus), for an odd modulus. It takes factoring, so it fails
// for a modulus whose factors, or theirs less one, are out of factorize()'s reach.
bool order_of_two(mpz_t order, const mpz_t modulus, Error *error);
