// Power towers, such as 10^10^100. tower_text.c reads them, and tower.c finds their values and
// residues on GMP.
#pragma once

#include <gmp.h>

#include "common/base/error.h"

enum {
    TOWER_MAX_HEIGHT = 100,
    TOWER_TEXT_SIZE = 21 * TOWER_MAX_HEIGHT + 8,
    TOWER_EXACT_BITS = 4096,
};

// The tower is entries[0] ^ (entries[1] ^ ...), where each entry is at least 1.
typedef struct {
    uint64_t entries[TOWER_MAX_HEIGHT];
    size_t height;
    // The tower is taller than its entries, which are its lowest. Every modulus below 2^64 comes
    // down to 1 within 64 totients, so the rest cannot change such a residue.
    bool is_taller;
    // The tower as it was typed, but in plain digits, and without spaces or brackets.
    char text[TOWER_TEXT_SIZE];
} Tower;

// Reads 10^^10, 10^10^100, 10^(10^100), 2^10^^3, 3^^^3 or graham. If `rest` is given, a sign may
// follow the tower, and `*rest` is left there or at the end.
bool tower_parse(Tower *tower, const char *text, const char **rest, Error *error);

// Returns how many bytes at `text` name Graham's number, or 0.
size_t tower_graham_length(const char *text);

// Finds the tower's whole value. Returns false if that is too large to write down, and the tower
// then exceeds 2^(TOWER_EXACT_BITS / 2).
bool tower_value(mpz_t value, const Tower *tower);

// Reduces the tower modulo any modulus > 0, by Euler's totient. It can fail only for a modulus from
// 2^64 up: if that cannot be factored, or if the tower is taller than its entries.
bool tower_modulo(mpz_t residue, const Tower *tower, const mpz_t modulus, Error *error);
