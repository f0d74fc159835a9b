// Primality, and walking through the primes below 2^64.
#pragma once

#include <gmp.h>

#include "common/base.h"

// Baillie-PSW: exact below 2^64, and with no known exception above.
bool prime_test(u128 n);
bool prime_test_mpz(const mpz_t n);

// The least and the greatest prime from `first` to `last`, both included, or 0 if there is none.
uint64_t prime_first(uint64_t first, uint64_t last);
uint64_t prime_last(uint64_t first, uint64_t last);

// Yields primes in ascending order. Zero it to start, and clear it when done.
typedef struct {
    uint64_t *primes; // all those from `first` to `last`
    uint64_t first, last;
    size_t count, next;
} PrimeWalk;

// As prime_first, but much faster over a long run of calls in which `first` never falls.
uint64_t prime_walk_next(PrimeWalk *walk, uint64_t first, uint64_t last);
void prime_walk_clear(PrimeWalk *walk);
