// The host code that the CPU's and the GPU's sweepers share: a sweep's open classes, the sizes of
// its candidates, and the list of sieving primes.
#include "kernels/progression/sweep.h"

#include <primesieve.h>
#include <stdlib.h>

#include "common/math/number.h"

void sweep_open_classes(const Sweep *sweep, OpenClasses *classes) {
    const uint32_t period = 2 * WHEEL;
    uint32_t q = (uint32_t)(sweep->first % period), step = (uint32_t)(sweep->step % period);
    if (sweep->multiplier.bits) {
        step = (uint32_t)multiplier_reduce(sweep->multiplier, period);
        q = (q * step + 1) % period;
    }
    classes->count = 0;
    for (uint16_t c = 0; c < LESSER(sweep->count, WHEEL); c++, q = (q + step) % period)
        if (sweep->open_mod_40 >> q % 40 & 1 && q % 3 && q % 7 && q % 11 &&
            (!sweep->has_only_odd_k || (sweep->first + c) % 2))
            classes->items[classes->count++] = c;
}

unsigned sweep_least_bits(const Sweep *sweep) {
    return u128_bits(sweep->first);
}

unsigned sweep_most_bits(const Sweep *sweep) {
    return u128_bits(sweep->first + (sweep->count - 1) * sweep->step);
}

bool sweep_limit_shared(size_t *bytes, Error *error) {
    const char *const name = "DIVVY_SHARED_KIB", *text = getenv(name);
    if (!text || !*text) return true;
    u128 kibibytes;
    if (!number_parse_within(&kibibytes, text, name, 64, 1024, error)) return false;
    *bytes = LESSER(*bytes, (size_t)kibibytes << 10);
    return true;
}

bool sieving_primes_init(SievingPrimes *primes, uint32_t limit, Error *error) {
    primes->items =
        primesieve_generate_primes(FIRST_SIEVING_PRIME, limit, &primes->count, UINT32_PRIMES);
    return primes->items || FAIL_MEMORY(error);
}

uint32_t sieving_primes_below(const SievingPrimes *primes, uint64_t limit) {
    size_t low = 0, high = primes->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (primes->items[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

void sieving_primes_clear(SievingPrimes *primes) {
    primesieve_free(primes->items);
}
