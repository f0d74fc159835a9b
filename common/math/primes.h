// Primality, and counting and walking through the primes below 2^64.
#pragma once

#include <gmp.h>

#include "common/base/error.h"

// Baillie-PSW: exact below 2^64, and with no known exception above.
bool prime_test(u128 n);
bool prime_test_mpz(const mpz_t n);

// The least and the greatest prime from `first` to `last`, both included, or 0 if there is none.
uint64_t prime_first(uint64_t first, uint64_t last);
uint64_t prime_last(uint64_t first, uint64_t last);

// Whether a sieve lists the primes from `begin` up to `end` faster than testing each number does.
bool prime_sieve_pays(uint64_t begin, uint64_t end);

// Counts the primes from `begin` up to `end` exactly, on every core. A range of any length near
// 10^16 takes at most about 20 s of one core, and ten times higher, four times that.
bool prime_count(uint64_t begin, uint64_t end, uint64_t *count, Error *error);

// Yields primes in ascending order. Zero it to start, and clear it when done.
typedef struct {
    uint64_t *primes; // all those from `first` to `last`
    uint64_t first, last;
    size_t count, next;
} PrimeWalk;

// As prime_first, but much faster over a long run of calls in which `first` never falls.
uint64_t prime_walk_next(PrimeWalk *walk, uint64_t first, uint64_t last);
void prime_walk_clear(PrimeWalk *walk);
