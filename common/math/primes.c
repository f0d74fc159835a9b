// Tests primality with GMP, and counts and lists primes with primesieve and primecount.
#include "common/math/primes.h"

#include <math.h>
#include <primecount.h>
#include <primesieve.h>
#include <pthread.h>

bool prime_test_mpz(const mpz_t n) {
    // GMP 6.2 replaces its first 24 Miller-Rabin rounds with one Baillie-PSW test.
    _Static_assert(__GNU_MP_RELEASE >= 60200, "divvy needs GMP 6.2 or later");
    return mpz_probab_prime_p(n, 24) != 0;
}

bool prime_test(u128 n) {
    const mp_limb_t limbs[] = {(mp_limb_t)n, (mp_limb_t)(n >> 64)};
    mpz_t view;
    return prime_test_mpz(mpz_roinit_n(view, limbs, 2));
}

uint64_t prime_first(uint64_t first, uint64_t last) {
    for (u128 n = first; n <= last; n++)
        if (prime_test(n)) return (uint64_t)n;
    return 0;
}

uint64_t prime_last(uint64_t first, uint64_t last) {
    for (uint64_t n = last; n >= first && n >= 2; n--)
        if (prime_test(n)) return n;
    return 0;
}

// A sieve must first list the primes up to the square root, which a short range does not repay.
bool prime_sieve_pays(uint64_t begin, uint64_t end) {
    return (double)(end - begin) > sqrt((double)end) / 256;
}

static uint64_t count_by_library(uint64_t begin, uint64_t end) {
    // Two calls of primecount cost as much as sieving about this many numbers.
    double break_even = 1e6 + 5 * pow((double)end, 0.6);
    if ((double)(end - begin) < break_even || end > INT64_MAX)
        return primesieve_count_primes(begin, end - 1);
    // primecount 7.6 crashes on a negative number.
    int64_t before = begin ? primecount_pi((int64_t)begin - 1) : 0;
    int64_t all = primecount_pi((int64_t)end - 1);
    return before < 0 || all < 0 ? PRIMESIEVE_ERROR : (uint64_t)(all - before);
}

bool prime_count(uint64_t begin, uint64_t end, uint64_t *count, Error *error) {
    *count = 0;
    if (begin >= end) return true;
    if (!prime_sieve_pays(begin, end)) {
        for (uint64_t n = begin; n < end; n++) *count += prime_test(n);
        return true;
    }
    // One count uses every core and up to a gigabyte, so two at once would gain nothing.
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    *count = count_by_library(begin, end);
    pthread_mutex_unlock(&turn);
    return *count != PRIMESIEVE_ERROR ||
           FAIL(error, ERROR_SYSTEM, "out of memory while counting primes");
}

uint64_t prime_walk_next(PrimeWalk *walk, uint64_t first, uint64_t last) {
    // A sieve first lists the primes to the square root, so it pays only on a stretch that is long
    // enough and not too high.
    const uint64_t shortest = 256, stretch = 1 << 16, highest = (uint64_t)1 << 50;
    while (first <= last) {
        if (!walk->primes || first < walk->first || first > walk->last) {
            prime_walk_clear(walk);
            if (last - first < shortest || first > highest) break;
            walk->first = first;
            walk->last = LESSER(last, first + stretch);
            walk->primes =
                primesieve_generate_primes(walk->first, walk->last, &walk->count, UINT64_PRIMES);
            if (!walk->primes) break;
        }
        while (walk->next < walk->count && walk->primes[walk->next] < first) walk->next++;
        if (walk->next < walk->count)
            return walk->primes[walk->next] <= last ? walk->primes[walk->next] : 0;
        first = walk->last + 1;
    }
    return prime_first(first, last);
}

void prime_walk_clear(PrimeWalk *walk) {
    primesieve_free(walk->primes);
    *walk = (PrimeWalk){0};
}
