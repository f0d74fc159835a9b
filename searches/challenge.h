// The test that the coordinator sets with one lease: the tags, which the worker sees, and the
// secret ringers that the tags stand for. docs/architecture.md explains the method.
#pragma once

#include "common/base/random.h"
#include "common/protocol/tags.h"
#include "common/protocol/tally.h"

enum { FULL_RINGERS = TAG_SLOTS - 1 }; // A challenge with no empty slot has this many ringers.

typedef struct {
    Tags tags;
    HitList ringers; // An honest scan must report all of these hits.
    bool exhaustive; // The coordinator searched the span itself, so every divisor is a ringer.
    // This picks a review's spot checks. It is drawn when the result is in, and not stored.
    Random random;
    bool is_for_stranger; // This becomes Claim.is_from_stranger, and is not stored either.
} Challenge;

// Starts a challenge with empty slots. Its tags are wide enough that about 100 of the span's
// `primes` prime candidates will match by chance.
Challenge challenge_begin(double primes);

bool challenge_has_room(const Challenge *challenge, uint64_t residue);
bool challenge_is_full(const Challenge *challenge);

// Adds a ringer, and sets its tag. Unless the ringer is a divisor, its slot must be free.
bool challenge_add(Challenge *challenge, Hit ringer, Error *error);
void challenge_clear(Challenge *challenge);
