// What the Mersenne and Wagstaff searches share. Their numbers are (2^p + a) / (2 + a), where a is
// the family's addend: -1 gives 2^p - 1, and 1 gives (2^p + 1) / 3. These functions use GMP alone.
#pragma once

#include "searches/progression/progression.h"

// These two are for Family.number and Family.residue. The residue is (2^p - 1) mod q for Mersenne
// numbers, and -(2^p + 1) mod q for Wagstaff numbers.
void powers_number(const Family *family, mpz_t number, uint64_t p);
u128 powers_residue(const Family *family, uint64_t p, u128 q);

// Does the work of SearchNumbers.divides.
bool powers_divides(const Family *family, const char *name, const mpz_t divisor, bool *answer,
                    Error *error);
