// The roots (see roots.h) of a group of sieving primes, laid out so that the CPU's sieve can find
// and use them in vectors.
#pragma once

#include "kernels/progression/roots.h"

enum {
    GROUP_PRIMES = 64,
    GROUP_PRIME_LIMIT = 1 << 23,
};

// The members of a Root from root_small, as arrays that a vector can load. The entry for a prime
// that must not sieve, and any unused entry, holds root_never.
typedef struct {
    _Alignas(32) uint32_t prime[GROUP_PRIMES], first[GROUP_PRIMES], per_class[GROUP_PRIMES];
    uint32_t least; // No prime of the group is below this.
} RootGroup;

// Finds the roots of `count` ascending primes, from 1 to GROUP_PRIMES of them, in the classes of
// offsets modulo `wheel`, which must divide WHEEL. Each fraction is too large by under 1.02 units,
// so every prime must be below both GROUP_PRIME_LIMIT and 2^32 / (1.02 wheel).
void root_group_find(RootGroup *group, const RootSeed *seed, uint32_t wheel, const uint32_t *primes,
                     size_t count);

// Returns the least index that the group's i-th prime strikes in a class, or ROOT_NEVER.
PORTABLE uint32_t root_group_place(const RootGroup *group, size_t i, uint32_t open_class) {
    return root_scale(group->first[i] + open_class * group->per_class[i], group->prime[i]);
}
