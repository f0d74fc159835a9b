// Where the sieving primes strike, and the CPU's sieve against a plain one.
#include <stdlib.h>

#include "common/primes.h"
#include "kernels/progression/cpu_sieve.h"
#include "tests/unit/support.h"

// `place` must be the least index from `start` on at which the prime divides the class's candidate.
static void check_place(const Sweep *sweep, uint32_t prime, uint32_t open_class, uint64_t start,
                        uint32_t place) {
    if (prime == sweep->step / 2 || prime % sweep->step == 1) {
        assert_int_equal(place, ROOT_NEVER);
        return;
    }
    u128 offset = (open_class + (u128)WHEEL * (start + place)) % prime;
    assert_true(place < prime && (sweep->first % prime + offset * sweep->step) % prime == 0);
}

TEST(a_root_is_the_first_multiple_in_its_class) {
    Random random = random_seeded(5);
    for (int round = 0; round < rounds(100000); round++) {
        uint64_t p = prime_last(3, GREATER(3, (uint64_t)skewed(&random, 3 + (unsigned)round % 62)));
        unsigned bits =
            round % 4 ? 4 + (unsigned)random_below(&random, 27) : 19 + (unsigned)round / 4 % 2;
        uint64_t ceiling = (uint64_t)skewed(&random, bits);
        uint32_t prime = (uint32_t)prime_last(13, GREATER(13, ceiling));
        Sweep sweep = {.step = 2 * (u128)p};
        sweep.first = random_below(&random, ~(u128)0 / sweep.step) * sweep.step + 1;
        RootSeed seed = root_seed(&sweep);
        uint32_t open_class = round % 3 ? (uint32_t)random_below(&random, WHEEL) : WHEEL - 1;
        check_place(&sweep, prime, open_class, 0,
                    root_in_class(root_large(&seed, prime), open_class));
        if (prime <= ROOT_UNCUT_LIMIT)
            check_place(&sweep, prime, open_class, 0,
                        root_in_segment(root_small(&seed, prime, 0), open_class, 0));
        if (prime >= ROOT_SMALL_LIMIT) continue;

        const uint32_t length = 1U << (16 + round % 4), unit = 128, last = ROOT_MAX_SEGMENTS - 1;
        uint32_t segment = round % 3 ? (uint32_t)random_below(&random, last) : last;
        uint32_t place = root_in_segment(root_small(&seed, prime, length), open_class, segment);
        check_place(&sweep, prime, open_class, (uint64_t)segment * length, place);
        uint32_t entry =
            root_in_segment(root_pattern(&seed, prime, length, unit), open_class, segment);
        assert_true(place == ROOT_NEVER ? entry == ROOT_NEVER
                                        : entry < prime && (entry * unit + place) % prime == 0);
    }
}

// Marks the multiples of the primes below `limit`, one at a time.
static void sieve_plainly(const SievingPrimes *primes, const Sweep *sweep, uint32_t limit,
                          uint32_t open_class, bool *struck, uint32_t length) {
    RootSeed seed = root_seed(sweep);
    for (size_t i = 0; i < primes->count && primes->items[i] < limit; i++) {
        uint32_t prime = primes->items[i], at = root_in_class(root_large(&seed, prime), open_class);
        for (; at < length; at += prime) struck[at] = true;
    }
}

// A sieve that struck too little would only be slow, and no scan would notice.
TEST(the_cpu_sieve_strikes_the_multiples_and_nothing_else) {
    static SieveTables tables;
    OK(sieve_tables_init(&tables, &error));
    assert_int_equal(sieving_primes_below(&tables.primes, PATTERN_LIMIT), PATTERN_PRIMES);
    ClassSieve *sieve = class_sieve_open(&tables);
    Random random = random_seeded(6);
    for (int round = 0; round < rounds(150); round++) {
        uint64_t p = prime_last(3, GREATER(3, (uint64_t)skewed(&random, 3 + (unsigned)round % 40)));
        Sweep sweep = {.step = 2 * (u128)p, .two_sided = round % 2};
        sweep.first = skewed(&random, 60) * sweep.step + 1;
        uint32_t length = round < 3 ? CLASS_BITS - (uint32_t)round
                                    : (uint32_t)skewed(&random, 1 + (unsigned)round % 20);
        uint32_t limit = round < 3
                             ? CPU_DEPTH
                             : (uint32_t)skewed(&random, 3 + (unsigned)random_below(&random, 18));
        uint32_t open_class = round % 3 ? (uint32_t)random_below(&random, WHEEL) : WHEEL - 1;
        bool *struck = calloc(length, sizeof *struck);
        uint32_t *list = calloc(length + 8, sizeof *list);
        assert_true(sieve && struck && list);
        sieve_plainly(&tables.primes, &sweep, limit, open_class, struck, length);

        class_sieve_prepare(sieve, &sweep, limit);
        class_sieve_strike(sieve, open_class, length);
        uint32_t cut = (uint32_t)random_below(&random, length) / 8 * 8;
        size_t count = class_sieve_list(sieve, 0, cut, 0, list), listed = 0;
        count += class_sieve_list(sieve, cut, length - cut, cut, list + count);
        for (uint32_t at = 0; at < length; at++)
            if (!struck[at]) assert_int_equal(list[listed++], at);
        assert_int_equal(listed, count);
        free(struck);
        free(list);
    }
    class_sieve_close(sieve);
    sieve_tables_clear(&tables);
}
