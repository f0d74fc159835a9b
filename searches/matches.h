// What a result's matches prove beyond its ringers. A match is a candidate whose residue fits one
// of the lease's tags. It takes a full test to find and one power to verify, and a correct scan
// reports every match that is prime. These functions are for searches that are checked by ringers.
#pragma once

#include "searches/search.h"

// The matches of a result that are neither ringers nor in the slot of the divisors.
typedef struct {
    double found, expected; // Both are 0 if the number to expect is not known.
} ChanceMatches;

// Counts the chance matches of a verified tally, which holds `ringers` of its lease's ringers.
ChanceMatches matches_by_chance(const Job *job, Span span, const Tags *tags, const Tally *tally,
                                size_t ringers);

// The tags of an earlier result, and its verified hits within the span that is being run again.
typedef struct {
    Tags tags;
    HitList hits;
} FirstRun;

// Changes up to half of a new challenge's tags to those of the first run, so that the two runs can
// be compared match for match. One of the first run's matches becomes the ringer of each such tag.
void matches_keep_tags(const Job *job, const FirstRun *first, Random *random, Challenge *challenge);

// Says whether the verified hits of a second run hold a match that the first run had to report, and
// did not. That proves the first run false.
bool matches_refute(const Job *job, const FirstRun *first, const HitList *hits);
