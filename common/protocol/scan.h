// The options that a scan is given, and the ways in which it can end. Both the searches and the
// kernels use these, so the header compiles as C and as C++.
#pragma once

#include "common/base/flag.h"
#include "common/protocol/tags.h"

typedef enum {
    SCAN_DONE,
    SCAN_FULL, // The buffer overflowed. The caller splits the span and tries again.
    SCAN_CANCELLED,
    SCAN_FAILED,
} ScanStatus;

// How to scan. Only the tags affect the tally, and zero is a good value for every other member.
typedef struct {
    Tags tags;
    const char *kernel;   // The kernel to use wherever it applies, or NULL for the fastest.
    uint32_t sieve_limit; // The limit of sieving primes and tables, or 0 for the best one.
    uint32_t hit_limit;   // How many matches to allow, or 0 for MAX_MATCHES.
    bool gentle;          // Leave a GPU idle now and then, for other programs.
    const Flag *cancel;
} ScanOptions;

// A scanner's buffer holds this many matches.
enum { MAX_MATCHES = 1 << 16 };

static inline uint32_t scan_match_limit(const ScanOptions *options) {
    return options->hit_limit && options->hit_limit < MAX_MATCHES ? options->hit_limit
                                                                  : (uint32_t)MAX_MATCHES;
}
