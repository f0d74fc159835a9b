// Sieving one class in a bitmap, and listing what is left, on a CPU.
//
// A mispredicted branch costs as much as eight strikes. So no loop here depends on where a prime
// strikes, or on what survives.
#include "kernels/progression/cpu_sieve.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/cpu.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the bitmap is read as bytes and words");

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
    sieve->groups =
        aligned_alloc(64, (tables->primes.count / GROUP_PRIMES + 1) * sizeof(RootGroup));
    if (sieve->groups) return sieve;
    free(sieve);
    return NULL;
}

void class_sieve_close(ClassSieve *sieve) {
    if (sieve) free(sieve->groups);
    free(sieve);
}

static void put_root(RootGroup *groups, size_t position, Root root) {
    RootGroup *group = &groups[position / GROUP_PRIMES];
    size_t i = position % GROUP_PRIMES;
    group->prime[i] = root.prime;
    group->first[i] = root.first;
    group->per_class[i] = root.per_class;
}

void class_sieve_prepare(ClassSieve *sieve, const Sweep *sweep, uint64_t limit) {
    const SievingPrimes *primes = &sieve->tables->primes;
    const RootSeed seed = root_seed(sweep);
    size_t grouped = sieve->pattern_count = 0;
    for (uint32_t i = 0, count = sieving_primes_below(primes, limit); i < count; i++) {
        const uint32_t prime = primes->items[i];
        Root root =
            i < PATTERN_PRIMES ? root_pattern(&seed, prime, 0, 8) : root_small(&seed, prime, 0);
        if (root.prime != prime) continue;
        if (i < PATTERN_PRIMES) {
            sieve->patterns[sieve->pattern_count] = sieve->tables->patterns[i];
            sieve->pattern_roots[sieve->pattern_count++] = root;
        } else {
            put_root(sieve->groups, grouped++, root);
        }
    }
    while (grouped % GROUP_PRIMES) put_root(sieve->groups, grouped++, root_never());
    sieve->group_count = grouped / GROUP_PRIMES;
}

// Writes whole stretches of the bitmap.
PORTABLE void lay_patterns(ClassSieve *sieve, uint32_t open_class, uint32_t length) {
    typedef uint64_t Piece __attribute__((vector_size(32), aligned(1), may_alias));
    enum { PIECES = STRETCH_BYTES / sizeof(Piece) };
    const size_t count = sieve->pattern_count;
    uint32_t from[PATTERN_PRIMES], step[PATTERN_PRIMES], period[PATTERN_PRIMES];
    for (size_t i = 0; i < count; i++) {
        period[i] = sieve->pattern_roots[i].prime;
        from[i] = root_in_segment(sieve->pattern_roots[i], open_class, 0);
        step[i] = STRETCH_BYTES % period[i];
    }
    for (size_t at = 0; at < length; at += (size_t)8 * STRETCH_BYTES) {
        Piece stretch[PIECES] = {0};
        for (size_t i = 0; i < count; i++) {
            const Piece *pattern = (const Piece *)(sieve->patterns[i] + from[i]);
            UNROLL
            for (size_t j = 0; j < PIECES; j++) stretch[j] |= pattern[j];
        }
        UNROLL
        for (size_t j = 0; j < PIECES; j++) ((Piece *)&sieve->struck[at / 32])[j] = stretch[j];
        // Below the period, the difference wraps around and is the greater.
        for (size_t i = 0; i < count; i++)
            from[i] = LESSER(from[i] + step[i], from[i] + step[i] - period[i]);
    }
}

// Every prime of the group strikes as often as the least one may. Vectors find the places, and turn
// those past the end aside, each to its own word so that they do not wait for one another.
PORTABLE void strike_group(uint32_t *restrict struck, const RootGroup *restrict group,
                           uint32_t open_class, uint32_t length) {
    uint32_t next[GROUP_PRIMES], places[GROUP_PRIMES];
    for (size_t i = 0; i < GROUP_PRIMES; i++)
        next[i] = root_scale(group->first[i] + open_class * group->per_class[i], group->prime[i]);
    for (uint32_t covered = 0; covered < length; covered += group->prime[0]) {
        for (uint32_t i = 0; i < GROUP_PRIMES; i++) {
            places[i] = LESSER(next[i], length + 32 * i);
            next[i] += group->prime[i];
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < GROUP_PRIMES; i++) struck[places[i] / 32] |= 1U << places[i] % 32;
    }
}

PORTABLE void strike(ClassSieve *sieve, uint32_t open_class, uint32_t length) {
    lay_patterns(sieve, open_class, length);
    for (size_t i = 0; i < sieve->group_count; i++)
        strike_group(sieve->struck, &sieve->groups[i], open_class, length);
    sieve->struck[length / 32] |= UINT32_MAX << length % 32; // nothing past the end survives
}

PORTABLE size_t list_survivors(const ClassSieve *sieve, uint32_t begin, uint32_t bits,
                               uint32_t first, uint32_t *list) {
    typedef uint32_t Eight __attribute__((vector_size(32), aligned(4), may_alias));
    const SieveTables *tables = sieve->tables;
    const uint8_t *bytes = (const uint8_t *)sieve->struck + begin / 8;
    Eight offset = (Eight){0} + first;
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < (bits + 7) / 8; i++, offset += 8) {
        const unsigned byte = bytes[i];
        *(Eight *)&list[count] = offset + *(const Eight *)tables->clear_bits[byte];
        count += (size_t)__builtin_popcount(~byte & 255);
    }
    return count;
}

VECTOR static void strike_by_vectors(ClassSieve *sieve, uint32_t open_class, uint32_t length) {
    strike(sieve, open_class, length);
}

VECTOR static size_t list_by_vectors(const ClassSieve *sieve, uint32_t begin, uint32_t bits,
                                     uint32_t first, uint32_t *list) {
    return list_survivors(sieve, begin, bits, first, list);
}

void class_sieve_strike(ClassSieve *sieve, uint32_t open_class, uint32_t length) {
    if (HAS_VECTORS())
        strike_by_vectors(sieve, open_class, length);
    else
        strike(sieve, open_class, length);
}

size_t class_sieve_list(const ClassSieve *sieve, uint32_t begin, uint32_t bits, uint32_t first,
                        uint32_t *list) {
    return HAS_VECTORS() ? list_by_vectors(sieve, begin, bits, first, list)
                         : list_survivors(sieve, begin, bits, first, list);
}
