// Sieving classes in bitmaps, and listing what is left, on a CPU.
//
// A prime beyond a class's length would mostly miss it. Such primes strike a band at once: the 11
// classes that agree modulo BANDS, and so form one progression. Each class is a row of the band.
#pragma once

#include "kernels/progression/cpu_roots.h"

enum {
    CLASS_BITS = 1 << 19, // the longest class
    BAND_ROWS = 11,
    BANDS = WHEEL / BAND_ROWS,
    CPU_DEPTH = BAND_ROWS * CLASS_BITS, // the longest band
    // Primes below this are copied from tables, a chunk at a time. Near it, that costs as much as
    // striking does.
    PATTERN_LIMIT = 384,
    PATTERN_PRIMES = 71, // from FIRST_SIEVING_PRIME on
    CHUNK_BYTES = 256,
    // Past its class, a row has a word for each prime of a group, for the strikes that miss.
    ROW_WORDS = CLASS_BITS / 32 + GROUP_PRIMES,
};

// place / BAND_ROWS, for a place in a band or its spare words. The float nearest to 1/11 is a
// little above it, and vectors multiply by that far faster than they divide.
PORTABLE uint32_t band_index(uint32_t place) {
    return (uint32_t)(int32_t)((float)(int32_t)place * (1.0F / BAND_ROWS));
}

// What never changes, and all threads share.
typedef struct {
    // Bit i is set if the prime divides i.
    uint8_t patterns[PATTERN_PRIMES][PATTERN_LIMIT + CHUNK_BYTES];
    uint32_t clear_bits[256][8]; // for each byte, where its zeros are
    SievingPrimes primes;
} SieveTables;

// One thread's sieve.
typedef struct {
    const SieveTables *tables;
    uint64_t count; // the sweep's
    size_t pattern_count;
    const uint8_t *patterns[PATTERN_PRIMES];
    Root pattern_roots[PATTERN_PRIMES];
    RootGroup *groups; // those that strike classes, and then those that strike bands
    size_t class_groups, group_count;
    _Alignas(64) uint32_t struck[BAND_ROWS * ROW_WORDS];
} ClassSieve;

bool sieve_tables_init(SieveTables *tables, Error *error);
void sieve_tables_clear(SieveTables *tables);

// NULL if memory ran out.
ClassSieve *class_sieve_open(const SieveTables *tables);
void class_sieve_close(ClassSieve *sieve);

// Finds where the primes below `limit` strike in a sweep.
void class_sieve_prepare(ClassSieve *sieve, const Sweep *sweep, uint64_t limit);

// Starts afresh on the classes of a band, with the large primes.
void class_sieve_strike_band(ClassSieve *sieve, uint32_t band);

// Finishes one class of that band, with the other primes.
void class_sieve_strike(ClassSieve *sieve, uint32_t open_class);

// Lists each survivor's index in such a class, from `begin` on and below `end`, and returns how
// many there are. Both are multiples of 8, except at the class's end. The list needs room for 8
// entries more than there are bits.
size_t class_sieve_list(const ClassSieve *sieve, uint32_t open_class, uint32_t begin, uint32_t end,
                        uint32_t *list);
