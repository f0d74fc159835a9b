// A tally is what a scan yields: its hits, and a canary, which is a count that the coordinator can
// work out for itself. Tallies add, so any split of a span gives the same total.
#pragma once

#include "common/base/error.h"
#include "common/protocol/span.h"

// A hit is a candidate worth reporting, with 64 bits that the scan worked out for it. In a divisor
// search those are the low bits of the residue.
typedef struct {
    Point at;
    uint64_t value;
} Hit;

typedef struct {
    Hit *items;
    size_t count, capacity;
} HitList;

typedef struct {
    HitList hits; // The hits are in ascending order.
    u128 canary;
} Tally;

bool hits_add(HitList *hits, Hit hit, Error *error);
void hits_sort(HitList *hits);
bool hits_contain(const HitList *sorted, Hit hit);
void hits_clear(HitList *hits);

// Adds to `total` the tally of the span that follows it.
bool tally_add(Tally *total, const Tally *part, Error *error);
void tally_clear(Tally *tally);
