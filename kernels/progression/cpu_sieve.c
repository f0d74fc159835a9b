// The CPU's sieve, which strikes the multiples of small primes from a bitmap of each class, and
// lists the survivors. cpu_sieve.h explains classes and bands.
//
// A mispredicted branch costs as much as eight strikes, so no loop here depends on where a prime
// strikes, or on what survives. There is no version for AVX-512, which is no faster here than AVX2.
// Sieving the smaller primes in bytes, or in segments that fit the L1 cache, gains 2% at best, and
// bytes are slower on Sapphire Rapids.
#include "kernels/progression/cpu_sieve.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/cpu.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the bitmap is read as bytes and words");
_Static_assert(51ULL * CLASS_BITS * WHEEL / 50 <= UINT32_MAX &&
                   (int)CPU_DEPTH <= (int)GROUP_PRIME_LIMIT,
               "a group's fractions must find every place exactly, in a class and in a band");
_Static_assert(CLASS_BITS / 8 + CHUNK_BYTES <= 4 * ROW_WORDS, "rows are cleared in chunks");

bool sieve_tables_init(SieveTables *tables, Error *error) {
    memset(tables, 0, sizeof *tables);
    if (!sieving_primes_init(&tables->primes, CPU_DEPTH, error)) return false;
    for (size_t i = 0; i < PATTERN_PRIMES; i++)
        for (size_t at = 0; at < 8 * sizeof *tables->patterns; at += tables->primes.items[i])
            tables->patterns[i][at / 8] |= (uint8_t)(1 << at % 8);
    for (unsigned byte = 0; byte < 256; byte++)
        for (uint32_t bit = 0, count = 0; bit < 8; bit++)
            if (!(byte >> bit & 1)) tables->clear_bits[byte][count++] = bit;
    return true;
}

void sieve_tables_clear(SieveTables *tables) {
    sieving_primes_clear(&tables->primes);
}

ClassSieve *class_sieve_open(const SieveTables *tables) {
    ClassSieve *sieve = aligned_alloc(_Alignof(ClassSieve), sizeof *sieve);
    if (!sieve) return NULL;
    sieve->tables = tables;
    sieve->groups = aligned_alloc(_Alignof(RootGroup),
                                  (tables->primes.count / GROUP_PRIMES + 2) * sizeof(RootGroup));
    if (sieve->groups) return sieve;
    free(sieve);
    return NULL;
}

void class_sieve_close(ClassSieve *sieve) {
    if (sieve) free(sieve->groups);
    free(sieve);
}

// Adds the groups of the table's primes from `begin` to `end`.
static void add_groups(ClassSieve *sieve, const RootSeed *seed, uint32_t wheel, size_t begin,
                       size_t end) {
    for (size_t i = begin; i < end; i += GROUP_PRIMES)
        root_group_find(&sieve->groups[sieve->group_count++], seed, wheel,
                        sieve->tables->primes.items + i, LESSER(end - i, GROUP_PRIMES));
}

void class_sieve_prepare(ClassSieve *sieve, const Sweep *sweep, uint64_t limit) {
    const SievingPrimes *primes = &sieve->tables->primes;
    const RootSeed seed = root_seed(sweep);
    const uint32_t count = sieving_primes_below(primes, limit);
    sieve->count = sweep->count;
    sieve->pattern_count = sieve->group_count = 0;
    for (uint32_t i = 0; i < LESSER(count, PATTERN_PRIMES); i++) {
        Root root = root_pattern(&seed, primes->items[i], 0, 8);
        if (root.prime != primes->items[i]) continue;
        sieve->patterns[sieve->pattern_count] = sieve->tables->patterns[i];
        sieve->pattern_roots[sieve->pattern_count++] = root;
    }
    const uint64_t class_limit = GREATER(sweep->count / WHEEL, PATTERN_LIMIT);
    const uint32_t small = sieving_primes_below(primes, LESSER(limit, class_limit));
    add_groups(sieve, &seed, WHEEL, PATTERN_PRIMES, small);
    sieve->class_groups = sieve->group_count;
    add_groups(sieve, &seed, BANDS, small, count);
}

PORTABLE size_t row_of(uint32_t open_class) {
    return (size_t)(open_class / BANDS) * ROW_WORDS;
}

// Without large primes, a band's rows are never cleared, and the patterns overwrite whatever the
// rows held.
PORTABLE bool has_large_primes(const ClassSieve *sieve) {
    return sieve->class_groups < sieve->group_count;
}

// Copies the smallest primes' patterns into a row. It writes whole chunks, even past `length`.
PORTABLE void lay_patterns(const ClassSieve *sieve, uint32_t *row, uint32_t open_class,
                           uint32_t length) {
    typedef uint64_t Piece __attribute__((vector_size(32), aligned(1), may_alias));
    enum { PIECES = CHUNK_BYTES / sizeof(Piece) };
    const size_t count = sieve->pattern_count;
    uint32_t from[PATTERN_PRIMES], step[PATTERN_PRIMES], period[PATTERN_PRIMES];
    for (size_t i = 0; i < count; i++) {
        period[i] = sieve->pattern_roots[i].prime;
        from[i] = root_in_segment(sieve->pattern_roots[i], open_class, 0);
        step[i] = CHUNK_BYTES % period[i];
    }
    for (size_t at = 0; at < length; at += (size_t)8 * CHUNK_BYTES) {
        Piece chunk[PIECES] = {0}, *pieces = (Piece *)&row[at / 32];
        if (has_large_primes(sieve)) {
            UNROLL
            for (size_t j = 0; j < PIECES; j++) chunk[j] = pieces[j];
        }
        for (size_t i = 0; i < count; i++) {
            const Piece *pattern = (const Piece *)(sieve->patterns[i] + from[i]);
            UNROLL
            for (size_t j = 0; j < PIECES; j++) chunk[j] |= pattern[j];
        }
        UNROLL
        for (size_t j = 0; j < PIECES; j++) pieces[j] = chunk[j];
        // If the sum is below the period, the difference wraps around and is the greater of the
        // two.
        for (size_t i = 0; i < count; i++)
            from[i] = LESSER(from[i] + step[i], from[i] + step[i] - period[i]);
    }
}

// Strikes a class (rows = 1) or a band (rows = BAND_ROWS), whose rows have `length` bits. Every
// prime of the group strikes as many times as the least one can. Vectors work out the words and
// bits. A strike past the end goes to a spare word, and each prime has its own, so that those
// writes do not wait for one another.
PORTABLE void strike_group(uint32_t *restrict struck, const RootGroup *restrict group,
                           uint32_t open_class, uint32_t length, uint32_t rows) {
    uint32_t next[GROUP_PRIMES], words[GROUP_PRIMES], bits[GROUP_PRIMES];
    for (size_t i = 0; i < GROUP_PRIMES; i++) next[i] = root_group_place(group, i, open_class);
    for (uint32_t covered = 0; covered < rows * length; covered += group->least) {
        for (uint32_t i = 0; i < GROUP_PRIMES; i++) {
            uint32_t place = LESSER(next[i], rows * (length + 32 * i));
            uint32_t index = rows == 1 ? place : band_index(place);
            words[i] = (place - rows * index) * ROW_WORDS + index / 32;
            bits[i] = 1U << index % 32;
            next[i] += group->prime[i];
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < GROUP_PRIMES; i++) struck[words[i]] |= bits[i];
    }
}

// The groups outgrow the L2 cache, and are read faster than a processor fetches them by itself.
PORTABLE void prefetch_group(const RootGroup *group) {
    for (size_t at = 0; at < sizeof *group; at += 64) __builtin_prefetch((const char *)group + at);
}

PORTABLE void strike_band(ClassSieve *sieve, uint32_t band) {
    // The band's first row is its longest.
    const uint32_t length = sweep_class_length(sieve->count, band);
    for (size_t row = 0; row < BAND_ROWS; row++)
        memset(&sieve->struck[row * ROW_WORDS], 0,
               ((size_t)length / 8 / CHUNK_BYTES + 1) * CHUNK_BYTES);
    for (size_t i = sieve->class_groups; i < sieve->group_count; i++) {
        prefetch_group(&sieve->groups[LESSER(i + 2, sieve->group_count - 1)]);
        strike_group(sieve->struck, &sieve->groups[i], band, length, BAND_ROWS);
    }
}

PORTABLE void strike_class(ClassSieve *sieve, uint32_t open_class) {
    const uint32_t length = sweep_class_length(sieve->count, open_class);
    uint32_t *row = sieve->struck + row_of(open_class);
    lay_patterns(sieve, row, open_class, length);
    for (size_t i = 0; i < sieve->class_groups; i++)
        strike_group(row, &sieve->groups[i], open_class, length, 1);
    row[length / 32] |= UINT32_MAX << length % 32; // Nothing past the end survives.
}

PORTABLE size_t list_survivors(const ClassSieve *sieve, uint32_t open_class, uint32_t begin,
                               uint32_t end, uint32_t *list) {
    typedef uint32_t Eight __attribute__((vector_size(32), aligned(4), may_alias));
    const SieveTables *tables = sieve->tables;
    const uint8_t *bytes = (const uint8_t *)(sieve->struck + row_of(open_class));
    Eight offset = (Eight){0} + begin;
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t i = begin / 8; i < (end + 7) / 8; i++, offset += 8) {
        const unsigned byte = bytes[i];
        *(Eight *)&list[count] = offset + *(const Eight *)tables->clear_bits[byte];
        count += (size_t)__builtin_popcount(~byte & 255);
    }
    return count;
}

VECTOR static void strike_band_by_vectors(ClassSieve *sieve, uint32_t band) {
    strike_band(sieve, band);
}

VECTOR static void strike_class_by_vectors(ClassSieve *sieve, uint32_t open_class) {
    strike_class(sieve, open_class);
}

VECTOR static size_t list_by_vectors(const ClassSieve *sieve, uint32_t open_class, uint32_t begin,
                                     uint32_t end, uint32_t *list) {
    return list_survivors(sieve, open_class, begin, end, list);
}

void class_sieve_strike_band(ClassSieve *sieve, uint32_t band) {
    if (!has_large_primes(sieve)) return;
    if (HAS_VECTORS())
        strike_band_by_vectors(sieve, band);
    else
        strike_band(sieve, band);
}

void class_sieve_strike(ClassSieve *sieve, uint32_t open_class) {
    if (HAS_VECTORS())
        strike_class_by_vectors(sieve, open_class);
    else
        strike_class(sieve, open_class);
}

size_t class_sieve_list(const ClassSieve *sieve, uint32_t open_class, uint32_t begin, uint32_t end,
                        uint32_t *list) {
    return HAS_VECTORS() ? list_by_vectors(sieve, open_class, begin, end, list)
                         : list_survivors(sieve, open_class, begin, end, list);
}
