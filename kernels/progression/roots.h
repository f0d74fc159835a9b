// Where a sieving prime strikes in each class of a sweep. Primes are from 13 to 2^30.
#pragma once

#include "kernels/progression/sweep.h"

// Where a prime that must not sieve strikes first: past any bitmap, with room to add to it.
#define ROOT_NEVER 0x80000000U

// In class c, the prime divides the candidates whose index is first + c * per_class, modulo it.
typedef struct __attribute__((aligned(8))) {
    uint32_t first, per_class;
} Root;

typedef struct {
    u128 first, step;
    uint32_t short_step, short_least; // the step and first % step, capped at 2^32 - 1
} RootSeed;

static inline RootSeed root_seed(const Sweep *sweep) {
    RootSeed seed = {sweep->first, sweep->step, (uint32_t)LESSER(sweep->step, UINT32_MAX),
                     (uint32_t)LESSER(sweep->first % sweep->step, UINT32_MAX)};
    return seed;
}

PORTABLE uint64_t root_reduce(u128 n, uint32_t prime) {
    uint64_t rest = (uint64_t)(n >> 64) % prime;
    rest = (rest << 32 | (uint32_t)(n >> 32)) % prime;
    return (rest << 32 | (uint32_t)n) % prime;
}

// 1/a mod prime, for 0 < a < prime.
PORTABLE uint64_t root_invert(uint32_t a, uint32_t prime) {
    int32_t u = 1, v = 0;
    for (uint32_t b = prime; b;) {
        uint32_t quotient = a / b, rest = a - quotient * b;
        int32_t w = u - (int32_t)quotient * v;
        a = b, b = rest, u = v, v = w;
    }
    return (uint32_t)(u < 0 ? u + (int32_t)prime : u);
}

// A prime that lies in the progression does not sieve at all: it could be a divisor itself. Few
// primes do, and in return no divisor, prime or composite, is ever struck.
PORTABLE Root root_find(const RootSeed *seed, uint32_t prime) {
    Root root = {ROOT_NEVER, 0};
    uint64_t step = root_reduce(seed->step, prime);
    if (!step || prime % seed->short_step == seed->short_least) return root;
    uint64_t minus_inverse = prime - root_invert((uint32_t)(step * WHEEL % prime), prime);
    root.first = (uint32_t)(root_reduce(seed->first, prime) * minus_inverse % prime);
    root.per_class = (uint32_t)(step * minus_inverse % prime);
    return root;
}

// The least index that the prime strikes in a class, or ROOT_NEVER.
PORTABLE uint32_t root_in_class(Root root, uint32_t prime, uint32_t open_class) {
    // The quotient is below 4620, so an estimate that is a relative 2^-20 short is off by 0 or 1.
    float product = (float)open_class * (float)root.per_class * (1 - 0x1p-20F);
#ifdef __CUDA_ARCH__
    uint32_t quotient = (uint32_t)__fdividef(product, (float)prime);
#else
    uint32_t quotient = (uint32_t)(product / (float)prime);
#endif
    uint32_t at = root.first + open_class * root.per_class - quotient * prime; // < 3 prime
    at = LESSER(at, at - prime);
    at = LESSER(at, at - prime);
    return root.first == ROOT_NEVER ? ROOT_NEVER : at;
}
