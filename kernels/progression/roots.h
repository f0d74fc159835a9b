// Finding where a sieving prime strikes in each class of a sweep (see sweep.h). A prime's root is
// worked out once for a sweep, and then gives its first multiple in any class without a division.
// The primes are from 13 to 2^30.
#pragma once

#include "kernels/progression/wheel.h"

// In class c, a prime divides the candidates whose index is first + c * per_class, modulo the
// prime.
typedef struct {
    uint32_t first, per_class;
} RootPlaces;

// The same places as fractions of the prime, in units of 2^-32. A sum of such fractions wraps
// around where the index would, so finding a place takes three products and no division. Each
// fraction is rounded up, which does no harm as long as the total excess stays below 1/prime.
typedef struct __attribute__((aligned(16))) {
    uint32_t prime, first, per_class;
    // For a small prime this is the step from one segment to the next. For a large prime it holds
    // 32 more bits of per_class.
    uint32_t extra;
} Root;

// A prime that must not sieve strikes first at this place. It is past any bitmap, and leaves room
// to add to it.
#define ROOT_NEVER 0x7fffffffU

// A small prime's place has an excess of under WHEEL + ROOT_MAX_SEGMENTS = 2^13 units.
enum { ROOT_SMALL_LIMIT = 1 << 19, ROOT_MAX_SEGMENTS = (1 << 13) - WHEEL };

typedef struct {
    u128 first, step;
    uint32_t short_step; // The step, or 2^32 - 1 if that is less.
    uint32_t two_sided;  // An OpenCL kernel cannot take a bool.
    Multiplier multiplier;
} RootSeed;

#ifndef __OPENCL_C_VERSION__
#include "kernels/progression/sweep.h"

static inline RootSeed root_seed(const Sweep *sweep) {
    const Multiplier m = sweep->multiplier;
    const u128 step = m.bits ? ((u128)1 << LESSER(m.bits, 64)) - m.less : sweep->step;
    RootSeed seed = {sweep->first, sweep->step, (uint32_t)LESSER(step, UINT32_MAX),
                     sweep->two_sided, m};
    return seed;
}
#endif

PORTABLE uint64_t root_reduce(u128 n, uint32_t prime) {
    uint64_t rest = ((uint64_t)u128_word(n, 96) << 32 | u128_word(n, 64)) % prime;
    rest = (rest << 32 | u128_word(n, 32)) % prime;
    return (rest << 32 | u128_word(n, 0)) % prime;
}

// Returns 1/a mod prime, for 0 < a < prime.
PORTABLE uint64_t root_invert(uint32_t a, uint32_t prime) {
    int32_t u = 1, v = 0;
    for (uint32_t b = prime; b;) {
        uint32_t quotient = a / b, rest = a - quotient * b;
        int32_t w = u - (int32_t)quotient * v;
        a = b, b = rest, u = v, v = w;
    }
    return (uint32_t)(u < 0 ? u + (int32_t)prime : u);
}

// A prime that has the form of a divisor could be one, so it does not sieve at all. Few primes have
// that form, and in return no product of such primes is ever struck.
PORTABLE bool root_may_divide(const RootSeed *seed, uint32_t prime) {
    uint32_t side = prime < seed->short_step ? prime : prime % seed->short_step;
    return side == 1 || (seed->two_sided && side == seed->short_step - 1);
}

// Finds a prime's places, counted in steps of `unit` modulo the prime. Returns false if the prime
// does not sieve.
PORTABLE bool root_places(const RootSeed *seed, uint32_t prime, uint32_t unit, RootPlaces *places) {
    uint64_t first = root_reduce(seed->first, prime), step = root_reduce(seed->step, prime);
    if (seed->multiplier.bits) {
        step = multiplier_reduce(seed->multiplier, prime);
        first = (first * step + 1) % prime;
    }
    if (!step || root_may_divide(seed, prime)) return false;
    uint64_t minus_inverse = prime - root_invert((uint32_t)(step * WHEEL * unit % prime), prime);
    places->first = (uint32_t)(first * minus_inverse % prime);
    places->per_class = (uint32_t)(step * minus_inverse % prime);
    return true;
}

PORTABLE uint32_t root_fraction(uint32_t place, uint32_t prime) {
    return (uint32_t)((((uint64_t)place << 32) + prime - 1) / prime);
}

PORTABLE Root root_never(void) {
    Root root = {2 * ROOT_NEVER, 1U << 31, 0, 0};
    return root;
}

// Returns the root of a prime below ROOT_SMALL_LIMIT, for classes that are cut into segments of
// `segment_bits`.
PORTABLE Root root_small(const RootSeed *seed, uint32_t prime, uint32_t segment_bits) {
    RootPlaces places;
    if (!root_places(seed, prime, 1, &places)) return root_never();
    Root root = {prime, root_fraction(places.first, prime), root_fraction(places.per_class, prime),
                 root_fraction(prime - segment_bits % prime, prime)};
    return root;
}

// Returns the root of a prime whose multiples are laid out in a table from bit 0, with `unit` bits
// to an entry. The prime's place is then the entry that a segment starts from. `unit` must be a
// power of two that divides the length of a segment.
PORTABLE Root root_pattern(const RootSeed *seed, uint32_t prime, uint32_t segment_bits,
                           uint32_t unit) {
    RootPlaces places;
    if (!root_places(seed, prime, prime - unit % prime, &places)) return root_never();
    Root root = {prime, root_fraction(places.first, prime), root_fraction(places.per_class, prime),
                 root_fraction(segment_bits / unit % prime, prime)};
    return root;
}

// Returns the root of any prime. per_class has 64 bits here, and 2 units added to `first` make up
// for rounding it down.
PORTABLE Root root_large(const RootSeed *seed, uint32_t prime) {
    RootPlaces places;
    if (!root_places(seed, prime, 1, &places)) return root_never();
    uint64_t scaled = (uint64_t)places.per_class << 32;
    Root root = {prime, root_fraction(places.first, prime) + 2, (uint32_t)(scaled / prime),
                 (uint32_t)((scaled % prime << 32) / prime)};
    return root;
}

PORTABLE uint32_t root_scale(uint32_t fraction, uint32_t number) {
#ifdef __CUDA_ARCH__
    return __umulhi(fraction, number);
#else
    return (uint32_t)((uint64_t)fraction * number >> 32);
#endif
}

// Returns the least index that a small prime strikes in a segment, or ROOT_NEVER.
PORTABLE uint32_t root_in_segment(Root root, uint32_t open_class, uint32_t segment) {
    return root_scale(root.first + open_class * root.per_class + segment * root.extra, root.prime);
}

// Returns the least index that a large prime strikes in a class, or ROOT_NEVER.
PORTABLE uint32_t root_in_class(Root root, uint32_t open_class) {
    return root_scale(root.first + open_class * root.per_class + root_scale(root.extra, open_class),
                      root.prime);
}
