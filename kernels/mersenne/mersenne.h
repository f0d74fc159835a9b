// The Mersenne search: prime factors of 2^p - 1, which are all q = 2kp + 1 with q = +-1 (mod 8).
//
//     search.c   its row in the table
//     host.c     the canary, checking hits and proving primes; on GMP
//     ringers.c  drawing a lease's ringers
//     scan.c     the scanner and the self-test's jobs; cpu.c and gpu.cu hold the kernels
#pragma once

#include "common/search.h"

extern const Search MERSENNE;
extern const SearchHost MERSENNE_HOST;
extern const SearchScan MERSENNE_SCAN;

// (2^p - 1) mod q, for q > 0.
u128 mersenne_residue(uint64_t p, u128 q);

// Whether q is +-1 (mod 8) and prime to 3, 5, 7 and 11.
bool mersenne_is_open(u128 q);

bool mersenne_challenge(const Job *job, Span span, Random *random, Challenge *challenge,
                        Error *error);
