// A family of numbers N(p), for prime p, whose factors all have the form 2kp + 1 or 2kp - 1. A
// search describes its numbers by filling in a Family, and this folder supplies the rest of it.
#pragma once

#include "searches/search.h"

// The bit that stands for a residue mod 40.
#define MOD_40(residue) ((uint64_t)1 << (residue))

typedef struct Family Family;
struct Family {
    char prefix;            // The letter that begins a number's name, as in M67.
    const char *full_name;  // This or its start may stand for the letter, as in Fib(19).
    const char *formula;    // N(p) as people type it, such as "2^p-1". It may be NULL.
    const char *row_name;   // What p is called, as "exponent".
    uint64_t least_row;     // From this p on, N(p) is an integer above 1.
    uint64_t largest_small; // Past this p, N(p) is above 2^256, the square of any candidate.

    // `above` has the residues mod 40 that a prime factor 2kp + 1 can have, none of them a multiple
    // of 5. If `below` has any residues, the candidate for an odd k is 2kp - 1 instead, and must
    // have one of those.
    uint64_t above, below;

    // Sets `number` to N(p).
    void (*number)(const Family *family, mpz_t number, uint64_t p);

    // Computes on GMP what the kernels compute for a candidate q: a value in [0, q) that is 0 if
    // and only if q divides N(p). The value is part of the protocol.
    u128 (*residue)(const Family *family, uint64_t p, u128 q);

    int addend; // For the families of powers.h, this is the 1 or -1 that is added to 2^p.
};

static inline bool family_is_below(const Family *family, u128 k) {
    return family->below && k % 2;
}

static inline u128 family_candidate(const Family *family, uint64_t p, u128 k) {
    return family_is_below(family, k) ? 2 * k * p - 1 : 2 * k * p + 1;
}

// Returns the k of a candidate.
static inline u128 family_column(uint64_t p, u128 q) {
    return (q / 2 + 1) / p;
}

// Says whether the candidate has an allowed residue mod 40, and is prime to 3, 7 and 11.
static inline bool family_is_open(const Family *family, u128 k, u128 q) {
    unsigned small = (unsigned)(q % 9240); // 40 * 3 * 7 * 11
    uint64_t allowed = family_is_below(family, k) ? family->below : family->above;
    return allowed & MOD_40(small % 40) && small % 3 && small % 7 && small % 11;
}
