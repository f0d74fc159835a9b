// How long to wait before trying again.
#pragma once

#include <math.h>

#include "common/random.h"

// Doubles from a quarter of a second up to `longest`. The jitter spreads out workers that all lost
// the coordinator at the same moment.
static inline double backoff_seconds(unsigned failures, double longest, Random *random) {
    double ceiling = fmin(ldexp(0.25, (int)LESSER(failures, 30)), longest);
    return ceiling * (1 + random_fraction(random)) / 2;
}
