// Findings are the entries of a job's answer: factors, proved primes, and whatever else a search
// lists.
#pragma once

#include <jansson.h>

#include "common/base/error.h"
#include "common/protocol/span.h"

// Every job's status has these lists. A search may name others.
#define LIST_FACTORS "factors"
#define LIST_OTHER_FACTORS "other_factors" // These divisors lie outside the job's range.
#define LIST_PRIMES "primes"

// These factors were known already, so a job that skips factored numbers left their numbers.
#define LIST_KNOWN_FACTORS "known_factors"

// For a job with a window, this list has the smallest factor of each offset.
#define LIST_SMALLEST "smallest_factors"

typedef struct {
    const char *list; // The name of the list is a string literal.
    json_t *entry;    // The entry is stored and shown as it is.
    Point at;         // The list is in the order of these points.
    bool ends_row;    // Nothing past `at` in its row needs to be searched.
} Finding;

typedef struct {
    Finding *items;
    size_t count, capacity;
} FindingList;

// Takes over `finding.entry`, which may be the NULL of a failed allocation.
bool findings_add(FindingList *findings, Finding finding, Error *error);
bool finding_is_factor(const Finding *finding); // It is true for LIST_FACTORS alone.
void findings_clear(FindingList *findings);
