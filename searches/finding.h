// What a job has to show for itself: factors, proved primes, and whatever else a search lists.
#pragma once

#include <jansson.h>

#include "common/base/error.h"
#include "common/protocol/span.h"

// The lists that every job's status has. A search may name others.
#define LIST_FACTORS "factors"
#define LIST_OTHER_FACTORS "other_factors" // true divisors that lie outside the job's range
#define LIST_PRIMES "primes"

// For a job with a window: each offset's first entry in LIST_FACTORS.
#define LIST_SMALLEST "smallest_factors"

typedef struct {
    const char *list; // a string literal
    json_t *entry;    // as it appears in that list
    Point at;         // orders the list
    bool ends_row;    // nothing past `at` in its row needs searching
} Finding;

typedef struct {
    Finding *items;
    size_t count, capacity;
} FindingList;

// Takes over `finding.entry`, which may be the NULL of a failed allocation.
bool findings_add(FindingList *findings, Finding finding, Error *error);
bool finding_is_factor(const Finding *finding); // in LIST_FACTORS
void findings_clear(FindingList *findings);
