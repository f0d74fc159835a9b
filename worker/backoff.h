// How long to wait before trying again.
#pragma once

#include <math.h>

#include "common/base/error.h"
#include "common/base/log.h"
#include "common/base/random.h"

// Doubles from a quarter of a second up to `longest`. The jitter spreads out workers that all lost
// the coordinator at the same moment.
static inline double backoff_seconds(unsigned failures, double longest, Random *random) {
    double ceiling = fmin(ldexp(0.25, (int)LESSER(failures, 30)), longest);
    return ceiling * (1 + random_fraction(random)) / 2;
}

// Logs a failed call, after `failures` others in a row, and returns how long to wait before the
// next.
static inline double backoff_after_failure(const Error *error, unsigned failures, Random *random,
                                           const Log *log) {
    const double longest = 30;
    double delay = error->retry_seconds * (1 + random_fraction(random)) +
                   backoff_seconds(failures, longest, random);
    log_line(log, LOG_WARNING, "%s; trying again in %.1f s", error->message, delay);
    return delay;
}
