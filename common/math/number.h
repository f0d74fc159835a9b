// Reads and writes whole numbers: as people type them, as the protocol carries them, and as GMP
// holds them.
#pragma once

#include <gmp.h>

#include "common/base/error.h"
#include "common/base/text.h"

// Reads 1000000, 1,000,000, 1_000_000, 1M, 1e6, 2.5e6, 10^6 or 2^20, with at most one more such
// term added or subtracted (2^64-59). `what` names the number in an error.
bool number_parse(mpz_t value, const char *text, const char *what, Error *error);

// Does the same for a number that must lie from `least` to `most`.
bool number_parse_within(u128 *value, const char *text, const char *what, u128 least, u128 most,
                         Error *error);

// Reads the half-open range A:B, or B alone for 0:B, and refuses an empty or reversed one.
bool number_parse_range(mpz_t begin, mpz_t end, const char *text, const char *what, Error *error);

// These two also take a sign in front, which belongs to the first term: -2^63+1. A signed range
// must give both its ends.
bool number_parse_signed(mpz_t value, const char *text, const char *what, Error *error);
bool number_parse_signed_range(mpz_t begin, mpz_t end, const char *text, const char *what,
                               Error *error);

// Returns how many bytes the plus or minus sign at `text` takes, or 0 if there is none.
size_t number_sign_length(const char *text);

// Reads plain decimal digits and moves `*text` past them. Returns false if there are none, or if
// the number does not fit.
bool number_read_decimal(const char **text, u128 *value);

Text number_text(u128 value);
// Writes up to 39 digits and no NUL, and returns their end.
char *number_write(char *to, u128 value);

void number_to_mpz(mpz_t to, u128 value);
u128 number_from_mpz(const mpz_t value); // Returns the low 128 bits.
