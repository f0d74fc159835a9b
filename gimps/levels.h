// GIMPS measures trial factoring in bit levels: one level holds a Mersenne number's candidates from
// one power of two to the next. Assignments, credit and mfaktc's stages all go by levels.
#pragma once

#include "common/base/text.h"

// These levels hold the candidates q = 2kp + 1 with 2^lo <= q < 2^hi, where 1 <= lo < hi <= 128.
typedef struct {
    uint64_t p;
    unsigned lo, hi;
} Levels;

u128 levels_last_k(uint64_t p, unsigned bits); // Returns the largest k whose q is below 2^bits.
double levels_work(Levels levels);             // Returns the number of values of k.

// Returns GIMPS's credit in GHz-days for the first `work` values of k, or for all with HUGE_VAL.
double levels_credit(Levels levels, double work);

// Returns the level at which mfaktc's first stage would end.
unsigned levels_stage_end(Levels levels);

// Returns the bit level that holds a decimal factor: 2^(level - 1) <= factor < 2^level.
unsigned level_of_factor(const char *factor);

Text levels_text(Levels levels); // This gives "M66362159, bits 64:68".
