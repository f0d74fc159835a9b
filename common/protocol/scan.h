// The request that a search's scanner answers. C and C++ share it.
#pragma once

#include "common/base/flag.h"
#include "common/protocol/tags.h"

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
    uint32_t sieve_limit; // how far sieves and tables reach; 0 for the best depth
    uint32_t hit_limit;   // the size of the hit buffer; 0 for all there is
    bool gentle;          // rest a GPU now and then: see gpu_rest
    const Flag *cancel;
} ScanOptions;

// What a scanner's buffer holds.
enum { MAX_MATCHES = 1 << 16 };

static inline uint32_t scan_match_limit(const ScanOptions *options) {
    return options->hit_limit && options->hit_limit < MAX_MATCHES ? options->hit_limit
                                                                  : (uint32_t)MAX_MATCHES;
}
