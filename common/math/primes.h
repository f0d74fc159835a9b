// Tests numbers for primality, and counts and walks through the primes below 2^64.
#pragma once

#include <gmp.h>

#include "common/base/error.h"

// These use the Baillie-PSW test, which is exact below 2^64 and has no known exception above.
bool prime_test(u128 n);
bool prime_test_mpz(const mpz_t n);

// These return the least and the greatest prime from `first` to `last`, both included, or 0 if
// there is none.
uint64_t prime_first(uint64_t first, uint64_t last);
uint64_t prime_last(uint64_t first, uint64_t last);

// Says whether a sieve lists the primes from `begin` up to `end` faster than testing each number.
bool prime_sieve_pays(uint64_t begin, uint64_t end);

// Counts the primes from `begin` up to `end` exactly, on every core. A range of any length near
// 10^16 takes at most about 20 s of one core, and ten times higher, four times that.
bool prime_count(uint64_t begin, uint64_t end, uint64_t *count, Error *error);

// A walk yields primes in ascending order. Zero it to start, and clear it when done.
typedef struct {
    uint64_t *primes; // These are all the primes from `first` to `last`.
    uint64_t first, last;
    size_t count, next;
} PrimeWalk;

// Returns the same as prime_first, but is much faster over a long run of calls in which `first`
// never falls.
uint64_t prime_walk_next(PrimeWalk *walk, uint64_t first, uint64_t last);
void prime_walk_clear(PrimeWalk *walk);
