// Choosing a sweep's kernel and sieve depth, from a short timing of the device.
#pragma once

#include "kernels/progression/sweep.h"

enum { MAX_KERNELS = 8, TRIAL_DEPTHS = 5 };

// In seconds. A candidate costs the sieve's share, and the test's if it survives.
typedef struct {
    double test[MAX_KERNELS]; // at the trial's exponent
    double sieve[TRIAL_DEPTHS];
} Tuning;

// Recalls the timings that were saved under `name` for such a device, or else takes and saves them.
// The matches is scratch space.
bool tuning_find(Tuning *tuning, Sweeper *sweeper, const char *name, const Device *device,
                 SweepMatches *matches, Error *error);

// Fills in the kernel and the depth of a sweep that has its row and its first candidate. The kernel
// is the fastest that reaches there, among those with the wanted name if any of them does.
void tuning_choose(const Tuning *tuning, const Sweeper *sweeper, const char *wanted, Sweep *sweep);

// The exponent that is timed.
#define TRIAL_ROW 140000041
