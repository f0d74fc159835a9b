// A family of numbers N(p), for prime p, whose factors all lie beside multiples of 2p. This is all
// that such a search has to say about its numbers; the rest is in this folder.
#pragma once

#include "searches/search.h"

// The bit that stands for a residue mod 40.
#define MOD_40(residue) ((uint64_t)1 << (residue))

typedef struct {
    char prefix;            // names the numbers: M67
    const char *row_name;   // what p is called
    uint64_t least_row;     // N(p) is an integer above 1 from here on
    uint64_t largest_small; // past this p, N(p) is above 2^256, the square of any candidate

    // The residues mod 40 that a prime factor 2kp + 1 can have, none of them a multiple of 5. If
    // `below` has any, the candidate for an odd k is 2kp - 1 instead, and has one of those.
    uint64_t above, below;

    void (*number)(mpz_t number, uint64_t p);

    // What the kernels compute, by GMP: a value in [0, q) that is 0 just if q divides N(p). It is
    // part of the protocol. q is any candidate.
    u128 (*residue)(uint64_t p, u128 q);

    int variant; // tells apart the families that share their kernels
} Family;

static inline bool family_is_below(const Family *family, u128 k) {
    return family->below && k % 2;
}

static inline u128 family_candidate(const Family *family, uint64_t p, u128 k) {
    return family_is_below(family, k) ? 2 * k * p - 1 : 2 * k * p + 1;
}

// The k of a candidate.
static inline u128 family_column(uint64_t p, u128 q) {
    return (q / 2 + 1) / p;
}

// Whether the candidate has an allowed residue mod 40, and is prime to 3, 7 and 11.
static inline bool family_is_open(const Family *family, u128 k, u128 q) {
    unsigned small = (unsigned)(q % 9240); // 40 * 3 * 7 * 11
    uint64_t allowed = family_is_below(family, k) ? family->below : family->above;
    return allowed & MOD_40(small % 40) && small % 3 && small % 7 && small % 11;
}
