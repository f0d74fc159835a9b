// Power towers: reading them, and their values and residues on GMP.
#pragma once

#include <gmp.h>

#include "common/base/error.h"

enum {
    TOWER_MAX_HEIGHT = 100,
    TOWER_TEXT_SIZE = 21 * TOWER_MAX_HEIGHT + 8,
    TOWER_EXACT_BITS = 4096,
};

// entries[0] ^ (entries[1] ^ ...), each at least 1.
typedef struct {
    uint64_t entries[TOWER_MAX_HEIGHT];
    size_t height;
    char text[TOWER_TEXT_SIZE]; // as it was typed, in plain digits, without spaces or brackets
} Tower;

// Reads 10^^10, 10^10^100, 10^(10^100) or 2^10^^3. If `rest` is given, a sign may follow the tower,
// and `*rest` is left there or at the end.
bool tower_parse(Tower *tower, const char *text, const char **rest, Error *error);

// False if the tower is too large for that, and then it exceeds 2^(TOWER_EXACT_BITS / 2).
bool tower_value(mpz_t value, const Tower *tower);

// The tower modulo any modulus > 0, by Euler's totient. That takes factoring, which cannot fail
// below 2^64.
bool tower_modulo(mpz_t residue, const Tower *tower, const mpz_t modulus, Error *error);
