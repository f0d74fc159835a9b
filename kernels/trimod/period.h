// The periods by which a tower is reduced. b^e modulo m repeats in e, so an exponent is needed only
// modulo a period of m.
//
// The period used here lies between Carmichael's function and Euler's. Over the prime powers of m,
// it takes the product of their totients' odd parts, which needs no gcd, and the greatest of their
// powers of two. So for an even m it is at most m / 2, and its odd part is at most half of m's. It
// is also no less than the highest exponent of any prime in m, which bounds the run-in before b^e
// starts to repeat.
#pragma once

#include "kernels/arith/word.h"

// items[m / 2] is the period of each odd m below the limit, which is a power of two.
typedef struct {
    uint32_t *items;
    uint32_t limit;
} PeriodTable;

enum { TABLE_LEAST_BITS = 20, TABLE_MOST_BITS = 29 };

// Returns the period of a product of two coprime numbers, given the period of each.
PORTABLE uint64_t period_join(uint64_t a, uint64_t b) {
    return (a >> word_trailing_zeros(a | b)) * b;
}

// Returns the period of the power of two in m.
PORTABLE uint64_t period_of_twos(uint64_t m) {
    uint64_t twos = m & -m;
    return twos > 8 ? twos / 4 : (twos + 1) / 2;
}

// Returns the table's entry for an odd m, given a prime that divides m, or 0 in its place if m is 1
// or prime. It reads only the entries for m / 3 and below.
PORTABLE uint32_t period_entry(const uint32_t *items, uint32_t m, uint32_t prime) {
    if (!prime) return GREATER(m - 1, 1U);
    uint32_t rest = m / prime, known = items[rest / 2];
    return rest % prime ? (uint32_t)period_join(known, prime - 1) : known * prime;
}

// Divides every power of an odd prime out of `*rest`, which the prime must divide, and joins that
// power's period to `*period`.
PORTABLE void period_take_prime(uint64_t *period, uint64_t *rest, uint32_t prime) {
    *period = period_join(*period, prime - 1);
    for (*rest /= prime; *rest % prime == 0; *rest /= prime) *period *= prime;
}
