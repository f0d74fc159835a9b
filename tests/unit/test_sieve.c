// Tests the parts of the progression sieve: where the sieving primes strike, the CPU's sieve
// against a plain one, and how threads share the sweeps.
#include <stdlib.h>

#include "common/math/primes.h"
#include "kernels/progression/cpu_sieve.h"
#include "kernels/progression/shares.h"
#include "tests/unit/support.h"

// `place` must be the least index from `start` on at which the prime divides the class's candidate.
static void check_place(const Sweep *sweep, uint32_t wheel, uint32_t prime, uint32_t open_class,
                        uint64_t start, uint32_t place) {
    if (prime == sweep->step / 2 || prime % sweep->step == 1 ||
        (sweep->two_sided && prime % sweep->step == sweep->step - 1)) {
        assert_int_equal(place, ROOT_NEVER);
        return;
    }
    u128 offset = (open_class + (u128)wheel * (start + place)) % prime;
    assert_true(place < prime && (sweep->first % prime + offset * sweep->step) % prime == 0);
}

TEST(a_root_is_the_first_multiple_in_its_class) {
    Random random = random_seeded(5);
    for (int round = 0; round < rounds(100000); round++) {
        uint64_t p = prime_last(3, GREATER(3, (uint64_t)skewed(&random, 3 + (unsigned)round % 62)));
        unsigned bits = round % 4 ? 4 + (unsigned)random_below(&random, 27) : 19;
        uint64_t ceiling = (uint64_t)skewed(&random, bits);
        uint32_t prime = (uint32_t)prime_last(13, GREATER(13, ceiling));
        Sweep sweep = {.step = 2 * (u128)p};
        sweep.first = random_below(&random, ~(u128)0 / sweep.step) * sweep.step + 1;
        RootSeed seed = root_seed(&sweep);
        uint32_t open_class = round % 3 ? (uint32_t)random_below(&random, WHEEL) : WHEEL - 1;
        check_place(&sweep, WHEEL, prime, open_class, 0,
                    root_in_class(root_large(&seed, prime), open_class));
        if (prime >= ROOT_SMALL_LIMIT) continue;

        const uint32_t length = 1U << (16 + round % 4), unit = 128, last = ROOT_MAX_SEGMENTS - 1;
        uint32_t segment = round % 3 ? (uint32_t)random_below(&random, last) : last;
        uint32_t place = root_in_segment(root_small(&seed, prime, length), open_class, segment);
        check_place(&sweep, WHEEL, prime, open_class, (uint64_t)segment * length, place);
        uint32_t entry =
            root_in_segment(root_pattern(&seed, prime, length, unit), open_class, segment);
        assert_true(place == ROOT_NEVER ? entry == ROOT_NEVER
                                        : entry < prime && (entry * unit + place) % prime == 0);
    }
}

// A fraction's excess adds up most in the last class, and does most harm to the largest primes.
TEST(a_group_finds_the_first_multiples_up_to_its_limits) {
    SievingPrimes primes;
    OK(sieving_primes_init(&primes, GROUP_PRIME_LIMIT, &error));
    Random random = random_seeded(7);
    for (int round = 0; round < rounds(6000); round++) {
        const uint32_t wheel = round % 2 ? BANDS : WHEEL;
        const uint32_t limit =
            sieving_primes_below(&primes, round % 2 ? GROUP_PRIME_LIMIT : CLASS_BITS + 1);
        size_t from = (size_t)random_below(&random, round % 3 ? 2000 : limit);
        from = round % 5 ? limit - 1 - from : from;
        const size_t count = LESSER(limit - from, GROUP_PRIMES);
        uint64_t p = prime_last(3, GREATER(3, (uint64_t)skewed(&random, 3 + (unsigned)round % 62)));
        Sweep sweep = {.step = 2 * (u128)(round % 7 ? p : primes.items[from]),
                       .two_sided = round / 2 % 2};
        sweep.first =
            skewed(&random, 2 + (unsigned)random_below(&random, 127)) / sweep.step * sweep.step + 1;
        RootSeed seed = root_seed(&sweep);
        RootGroup group;
        root_group_find(&group, &seed, wheel, primes.items + from, count);
        const uint32_t classes[] = {0, (uint32_t)random_below(&random, wheel), wheel - 1};
        for (size_t c = 0; c < COUNT_OF(classes); c++)
            for (size_t i = 0; i < GROUP_PRIMES; i++) {
                uint32_t place = root_group_place(&group, i, classes[c]);
                if (i < count)
                    check_place(&sweep, wheel, primes.items[from + i], classes[c], 0, place);
                else
                    assert_int_equal(place, ROOT_NEVER);
            }
    }
    sieving_primes_clear(&primes);
}

TEST(every_place_in_a_band_has_its_index) {
    uint32_t wrong = 0;
    for (uint32_t place = 0; place < BAND_ROWS * 32 * ROW_WORDS; place++)
        wrong += band_index(place) != place / BAND_ROWS;
    assert_int_equal(wrong, 0);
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

static void check_class(ClassSieve *sieve, const Sweep *sweep, uint32_t limit, uint32_t open_class,
                        Random *random) {
    const uint32_t length = sweep_class_length(sweep->count, open_class);
    if (!length) return;
    bool *struck = calloc(length, sizeof *struck);
    uint32_t *list = calloc(length + 8, sizeof *list);
    assert_true(struck && list);
    sieve_plainly(&sieve->tables->primes, sweep, limit, open_class, struck, length);

    class_sieve_strike(sieve, open_class);
    uint32_t cut = (uint32_t)random_below(random, length) / 8 * 8;
    size_t count = class_sieve_list(sieve, open_class, 0, cut, list), listed = 0;
    count += class_sieve_list(sieve, open_class, cut, length, list + count);
    for (uint32_t at = 0; at < length; at++)
        if (!struck[at]) assert_int_equal(list[listed++], at);
    assert_int_equal(listed, count);
    free(struck);
    free(list);
}

// A sieve that struck too little would only be slow, and no scan would notice.
TEST(the_cpu_sieve_strikes_the_multiples_and_nothing_else) {
    static SieveTables tables;
    OK(sieve_tables_init(&tables, &error));
    assert_int_equal(sieving_primes_below(&tables.primes, PATTERN_LIMIT), PATTERN_PRIMES);
    ClassSieve *sieve = class_sieve_open(&tables);
    assert_non_null(sieve);
    Random random = random_seeded(6);
    for (int round = 0; round < rounds(80); round++) {
        uint64_t p = prime_last(3, GREATER(3, (uint64_t)skewed(&random, 3 + (unsigned)round % 40)));
        Sweep sweep = {.step = 2 * (u128)p, .two_sided = round % 2};
        sweep.first = skewed(&random, 60) * sweep.step + 1;
        const bool is_longest = round < 2;
        sweep.count = is_longest ? (uint64_t)WHEEL * CLASS_BITS - (uint64_t)round * WHEEL / 2
                                 : (uint64_t)skewed(&random, 10 + (unsigned)round % 22);
        uint32_t limit = is_longest
                             ? CPU_DEPTH
                             : (uint32_t)skewed(&random, 3 + (unsigned)random_below(&random, 17));
        uint32_t band = round % 3 ? (uint32_t)random_below(&random, BANDS) : BANDS - 1;
        class_sieve_prepare(sieve, &sweep, limit);
        class_sieve_strike_band(sieve, band);
        for (uint32_t row = 0; row < BAND_ROWS; row += is_longest ? 5 : 1)
            check_class(sieve, &sweep, limit, band + row * BANDS, &random);
    }
    class_sieve_close(sieve);
    sieve_tables_clear(&tables);
}

// Threads of very unequal speeds take turns, and begin a few parts at a time.
TEST(shares_hand_out_each_part_once_and_leave_no_thread_idle) {
    enum { SWEEPS = 6, THREADS = 9 };
    Random random = random_seeded(8);
    for (int round = 0; round < rounds(500); round++) {
        Share held[THREADS] = {{0}};
        Shares shares = {.sweeps = (size_t)round % (SWEEPS + 1),
                         .parts = 1 + (uint32_t)random_below(&random, BANDS),
                         .held = held,
                         .threads = 1 + (size_t)random_below(&random, THREADS)};
        bool begun[SWEEPS][BANDS] = {{false}};
        for (size_t left = shares.sweeps * shares.parts; left;) {
            size_t thread =
                (size_t)random_below(&random, 1 + random_below(&random, shares.threads));
            Share *share = shares_renew(&shares, thread);
            assert_true(share == &held[thread] && share->begin < share->end);
            assert_true(share->sweep < shares.sweeps && share->end <= shares.parts);
            for (int i = 0; i <= round % 5 && share->begin < share->end; i++, left--) {
                assert_false(begun[share->sweep][share->begin]);
                begun[share->sweep][share->begin++] = true;
            }
        }
        for (size_t thread = 0; thread < shares.threads; thread++)
            assert_null(shares_renew(&shares, thread));
    }
}
