// Where a group of sieving primes strikes, found in a CPU's vectors.
#pragma once

#include "kernels/progression/roots.h"

enum {
    GROUP_PRIMES = 64,
    GROUP_PRIME_LIMIT = 1 << 23,
};

// The fields of root_small, as the arrays that a vector loads. A prime that must not sieve, and a
// spare place, hold root_never.
typedef struct {
    _Alignas(32) uint32_t prime[GROUP_PRIMES], first[GROUP_PRIMES], per_class[GROUP_PRIMES];
    uint32_t least; // no prime of the group is below this
} RootGroup;

// For `count` ascending primes, from 1 to GROUP_PRIMES of them, in the classes of offsets modulo
// `wheel`. That divides WHEEL. Each fraction is too large by under 1.02 units, so a prime must be
// below both GROUP_PRIME_LIMIT and 2^32 / (1.02 wheel).
void root_group_find(RootGroup *group, const RootSeed *seed, uint32_t wheel, const uint32_t *primes,
                     size_t count);

// The least index that one of the group's primes strikes in a class, or ROOT_NEVER.
PORTABLE uint32_t root_group_place(const RootGroup *group, size_t i, uint32_t open_class) {
    return root_scale(group->first[i] + open_class * group->per_class[i], group->prime[i]);
}
