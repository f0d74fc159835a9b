// Draws random numbers from libsodium's ChaCha20 stream.
#include "common/base/random.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

Random random_secret(void) {
    Random random = {0};
    randombytes_buf(random.key, sizeof random.key);
    return random;
}

Random random_seeded(uint64_t seed) {
    Random random = {0};
    memcpy(random.key, &seed, sizeof seed);
    return random;
}

Random random_fork(Random *random) {
    Random fork = {0};
    for (size_t at = 0; at < sizeof fork.key; at += sizeof(uint64_t)) {
        uint64_t word = random_word(random);
        memcpy(fork.key + at, &word, sizeof word);
    }
    return fork;
}

Random random_for(const Random *random, const Key *name) {
    Random derived = {0};
    crypto_generichash(derived.key, sizeof derived.key, (const unsigned char *)name->text,
                       strlen(name->text), random->key, sizeof random->key);
    return derived;
}

uint64_t random_word(Random *random) {
    if (!random->left) {
        random->blocks++;
        crypto_stream_chacha20((unsigned char *)random->words, sizeof random->words,
                               (const unsigned char *)&random->blocks, random->key);
        random->left = COUNT_OF(random->words);
    }
    return random->words[--random->left];
}

u128 random_below(Random *random, u128 limit) {
    u128 mask = u128_ones(u128_bits(limit - 1)), drawn;
    do {
        drawn = (u128)random_word(random) << 64;
        drawn = (drawn | random_word(random)) & mask;
    } while (drawn >= limit);
    return drawn;
}

u128 random_by_log(Random *random, u128 begin, u128 end) {
    unsigned least = u128_bits(begin), levels = u128_bits(end - 1) - least + 1;
    unsigned bits = least + (unsigned)random_below(random, levels);
    u128 first = GREATER(begin, u128_ones(bits) / 2 + 1), last = LESSER(end - 1, u128_ones(bits));
    return first + random_below(random, last - first + 1);
}

double random_fraction(Random *random) {
    return (double)(random_word(random) >> 11) * 0x1p-53;
}

Key random_key(Random *random) {
    Key key;
    uint64_t high = random_word(random), low = random_word(random);
    snprintf(key.text, sizeof key.text, "%016" PRIx64 "%016" PRIx64, high, low);
    return key;
}

bool random_picks(Random *random, uint64_t left, uint64_t *wanted) {
    bool picks = random_below(random, left) < *wanted;
    *wanted -= picks;
    return picks;
}
