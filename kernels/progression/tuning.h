// Choosing a sweep's kernel and sieve depth, from a short timing of the device. Which is fastest
// differs from one device to the next.
#pragma once

#include "kernels/progression/sweep.h"

enum { MAX_KERNELS = 8, TRIAL_DEPTHS = 5 };

// A device's timings, in seconds. Every candidate costs the sieve's time, and a survivor costs the
// test's time too.
typedef struct {
    double test[MAX_KERNELS]; // Each kernel's time at TRIAL_ROW.
    double sieve[TRIAL_DEPTHS];
} Tuning;

// Loads the timings that were saved under `name` for this model of device, or else takes and saves
// them. `matches` is scratch space.
bool tuning_find(Tuning *tuning, Sweeper *sweeper, const char *name, const Device *device,
                 SweepMatches *matches, Error *error);

// Fills in the kernel and the depth of a sweep that has its row and its first candidate. The kernel
// is the fastest that works at that size, among those with the wanted name if any of them works.
void tuning_choose(const Tuning *tuning, const Sweeper *sweeper, const char *wanted, Sweep *sweep);

// The kernels are timed at this exponent.
#define TRIAL_ROW 140000041
