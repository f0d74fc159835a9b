// Trial factoring of many Fibonacci numbers at once: what a device is asked for, and how it
// answers.
#pragma once

#include "common/base/error.h"
#include "common/base/flag.h"

// Of 210 values of k in a row, the law modulo 5 allows 84. Most indices lose more to 3 and 7.
enum { WHEEL = 210, MOST_SPOKES = 84, WARP = 32 };

typedef struct {
    uint32_t index, depth;
    uint32_t spoke_count;
    uint8_t spokes[MOST_SPOKES]; // the values of k from 1 to WHEEL that are worth trying

    uint32_t least;  // k of a divisor, or UINT32_MAX
    uint32_t tested; // how many were tried
} IndexTrial;

PORTABLE uint64_t trial_divisor(uint32_t index, uint32_t k) {
    return 2 * (uint64_t)k * index + 1 - (k % 2 ? 2 : 0);
}

// gpu.cu
bool trial_open_gpu(unsigned device, bool *prefers_fp64, Error *error);
bool trial_run_gpu(unsigned device, bool fp64, IndexTrial *trials, size_t count, Error *error);
