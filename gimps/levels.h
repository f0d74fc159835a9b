// Bit levels of one Mersenne number: their values of k, their credit, and mfaktc's stages.
#pragma once

#include "common/base/text.h"

// The candidates q = 2kp + 1 with 2^lo <= q < 2^hi, where 1 <= lo < hi <= 128.
typedef struct {
    uint64_t p;
    unsigned lo, hi;
} Levels;

u128 levels_last_k(uint64_t p, unsigned bits); // the largest k whose q is below 2^bits
double levels_work(Levels levels);             // how many values of k

// GIMPS's credit in GHz-days for the first `work` values of k; for HUGE_VAL, that of all.
double levels_credit(Levels levels, double work);

// Where mfaktc's first stage would end.
unsigned levels_stage_end(Levels levels);

// Returns the bit level that holds a decimal factor: 2^(level - 1) <= factor < 2^level.
unsigned level_of_factor(const char *factor);

Text levels_text(Levels levels); // "M66362159, bits 64:68"
