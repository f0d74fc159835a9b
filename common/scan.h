// The request that a search's scanner answers. C and C++ share it.
#pragma once

#include "common/flag.h"
#include "common/tags.h"

typedef enum {
    SCAN_DONE,
    SCAN_FULL, // more hits than the buffer holds: the caller splits the span and tries again
    SCAN_CANCELLED,
    SCAN_FAILED,
} ScanStatus;

// How to scan. Only the tags affect the tally, and zero is a good value for the rest.
typedef struct {
    Tags tags;
    const char *kernel;   // use this kernel wherever it applies; NULL for the fastest
    uint32_t sieve_limit; // sieve with primes below this; 0 for the best depth
    uint32_t hit_limit;   // the size of the hit buffer; 0 for all there is
    const Flag *cancel;
} ScanOptions;
