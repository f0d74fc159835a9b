// A stream of random numbers that is passed in: secret in service, seeded in tests.
#pragma once

#include "common/base/key.h"

// ChaCha20 output under `key`, so earlier draws say nothing about later ones. Not thread-safe.
typedef struct {
    unsigned char key[32];
    uint64_t blocks, words[32];
    size_t left;
} Random;

Random random_secret(void);
Random random_seeded(uint64_t seed);
Random random_fork(Random *random);                       // a stream of its own, for another thread
Random random_for(const Random *random, const Key *name); // the same each time; it draws nothing

uint64_t random_word(Random *random);
u128 random_below(Random *random, u128 limit); // limit > 0
double random_fraction(Random *random);        // in [0, 1)

// From `begin` > 0 up to `end`: evenly among the bit lengths, then among the numbers of that
// length.
u128 random_by_log(Random *random, u128 begin, u128 end);

Key random_key(Random *random);
