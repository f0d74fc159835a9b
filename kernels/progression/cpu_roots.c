// Finds where each of a group of sieving primes strikes, for a whole group at once in the CPU's
// vectors.
//
// The mathematics is that of root_small in roots.h, without its integer divisions, which vectors
// lack. Residues are doubles no larger than 0.51 times the prime, so that every product is exact,
// whether or not it is fused.
#include "kernels/progression/cpu_roots.h"

#include "kernels/arith/round.h"
#include "kernels/cpu.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares i
#define FOR_PRIMES(i) for (size_t i = 0; (i) < GROUP_PRIMES; (i)++)

typedef struct {
    _Alignas(64) double value[GROUP_PRIMES], inverse[GROUP_PRIMES];
} Primes;

// Reduces n modulo the i-th prime. n must be an integer below 2^49.
PORTABLE double reduce(const Primes *primes, size_t i, double n) {
    return n - ((n * primes->inverse[i] + FP64_ROUND) - FP64_ROUND) * primes->value[i];
}

PORTABLE void reduce_wide(const Primes *primes, u128 n, double *residues) {
    enum { DIGIT_BITS = 26 };
    FOR_PRIMES (i) residues[i] = 0;
    for (int at = (int)u128_bits(n) / DIGIT_BITS * DIGIT_BITS; at >= 0; at -= DIGIT_BITS) {
        const double digit = (int32_t)(n >> at & u128_ones(DIGIT_BITS));
        FOR_PRIMES (i) residues[i] = reduce(primes, i, residues[i] * (1 << DIGIT_BITS) + digit);
    }
}

// Turns the first k of a wide sweep into its first candidate, and finds the step between
// candidates.
PORTABLE void apply_multiplier(const Primes *primes, Multiplier multiplier, double *first,
                               double *step) {
    enum { DIGIT_BITS = 26 };
    for (int left = (int)multiplier.bits; left > 0; left -= DIGIT_BITS) {
        const double factor = 1 << LESSER(left, DIGIT_BITS);
        FOR_PRIMES (i) step[i] = reduce(primes, i, step[i] * factor);
    }
    FOR_PRIMES (i) step[i] = reduce(primes, i, step[i] - multiplier.less);
    FOR_PRIMES (i) first[i] = reduce(primes, i, first[i] * step[i] + 1);
}

// Sets each power to base^(prime - 2), which is the base's inverse by Fermat's little theorem.
// Neighbouring primes share their top bits, and a bit that is 0 in all of them needs no product.
PORTABLE void invert(const Primes *primes, const uint32_t *whole, const double *bases,
                     double *powers) {
    uint32_t any = 0;
    FOR_PRIMES (i) powers[i] = 1, any |= whole[i] - 2;
    for (uint32_t bit = 1U << u128_bits(any) >> 1; bit; bit >>= 1) {
        FOR_PRIMES (i) powers[i] = reduce(primes, i, powers[i] * powers[i]);
        if (!(any & bit)) continue;
        FOR_PRIMES (i) {
            uint64_t keep = (whole[i] - 2) & bit ? UINT64_MAX : 0;
            double by = fp64_from_bits((fp64_to_bits(bases[i]) & keep) | (fp64_to_bits(1) & ~keep));
            powers[i] = reduce(primes, i, powers[i] * by);
        }
    }
}

// Returns -n / prime mod 1, in units of 2^-32. The result is from 0.005 to 1.02 units too large.
PORTABLE uint32_t minus_fraction(const Primes *primes, size_t i, double n) {
    return (uint32_t)fp64_to_bits((0.51 - reduce(primes, i, n) * 0x1p32 * primes->inverse[i]) +
                                  FP64_ROUND);
}

PORTABLE void find(RootGroup *restrict group, const RootSeed *seed, uint32_t wheel, size_t count) {
    Primes primes;
    double first[GROUP_PRIMES], step[GROUP_PRIMES], stride[GROUP_PRIMES], inverse[GROUP_PRIMES];
    FOR_PRIMES (i) {
        primes.value[i] = (int32_t)group->prime[i];
        primes.inverse[i] = 1 / primes.value[i];
    }
    reduce_wide(&primes, seed->first, first);
    reduce_wide(&primes, seed->step, step);
    if (seed->multiplier.bits) apply_multiplier(&primes, seed->multiplier, first, step);
    FOR_PRIMES (i) stride[i] = reduce(&primes, i, step[i] * wheel);
    invert(&primes, group->prime, stride, inverse);
    FOR_PRIMES (i) {
        group->first[i] = minus_fraction(&primes, i, first[i] * inverse[i]);
        group->per_class[i] = minus_fraction(&primes, i, step[i] * inverse[i]);
    }
    FOR_PRIMES (i) {
        if (i < count && step[i] != 0 && !root_may_divide(seed, group->prime[i])) continue;
        const Root never = root_never();
        group->prime[i] = never.prime, group->first[i] = never.first;
        group->per_class[i] = never.per_class;
    }
}

VECTOR static void find_by_vectors(RootGroup *group, const RootSeed *seed, uint32_t wheel,
                                   size_t count) {
    find(group, seed, wheel, count);
}

void root_group_find(RootGroup *group, const RootSeed *seed, uint32_t wheel, const uint32_t *primes,
                     size_t count) {
    FOR_PRIMES (i) group->prime[i] = primes[LESSER(i, count - 1)];
    group->least = primes[0];
    if (HAS_VECTORS())
        find_by_vectors(group, seed, wheel, count);
    else
        find(group, seed, wheel, count);
}
