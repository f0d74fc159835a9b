// Random numbers come from a stream that the caller passes in. It is secret in service, where
// ringers must not be guessed, and seeded in tests, which must repeat.
#pragma once

#include "common/base/key.h"

// The stream is ChaCha20's output under `key`, so earlier draws say nothing about later ones. It is
// not thread-safe.
typedef struct {
    unsigned char key[32];
    uint64_t blocks, words[32];
    size_t left;
} Random;

Random random_secret(void);
Random random_seeded(uint64_t seed);
// Returns a separate stream, for another thread.
Random random_fork(Random *random);
// Returns a stream that is the same each time for one name, and draws nothing from `random`.
Random random_for(const Random *random, const Key *name);

uint64_t random_word(Random *random);
u128 random_below(Random *random, u128 limit); // The limit must be above 0.
double random_fraction(Random *random);        // The result is in [0, 1).

// Draws a number from `begin` > 0 up to `end`: evenly among the bit lengths, and then evenly among
// the numbers of that length.
u128 random_by_log(Random *random, u128 begin, u128 end);

Key random_key(Random *random);

// Decides whether to pick the next of `left` items, so that every set of `*wanted` of them is
// equally likely. It lowers `*wanted` if it picks.
bool random_picks(Random *random, uint64_t left, uint64_t *wanted);
