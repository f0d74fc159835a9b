// The coordinator's test of one lease: public tags, and the secret ringers that they stand for.
#pragma once

#include "common/base/random.h"
#include "common/protocol/tags.h"
#include "common/protocol/tally.h"

typedef struct {
    Tags tags;
    HitList ringers; // hits that an honest scan must report
    bool exhaustive; // the coordinator did the span itself, and every divisor is among the ringers
    Random random; // for a review. It is not stored: the coordinator draws it when the result is in
} Challenge;

// Starts a challenge with empty slots, and tags wide enough that about 100 of a span's `primes`
// prime candidates will match by chance.
Challenge challenge_begin(double primes);

bool challenge_has_room(const Challenge *challenge, uint64_t residue);
bool challenge_is_full(const Challenge *challenge);

// Adds a ringer, and its tag unless it is a divisor. Its slot must be free.
bool challenge_add(Challenge *challenge, Hit ringer, Error *error);
void challenge_clear(Challenge *challenge);
