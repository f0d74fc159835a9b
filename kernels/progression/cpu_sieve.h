// The CPU's sieve for the classes of a sweep (see sweep.h). Each class is a bitmap, in which the
// multiples of the sieving primes are struck.
//
// A prime that is larger than a class is long would mostly miss that class. So such primes strike a
// whole band at once. A band is the 11 classes that agree modulo BANDS, which together form one
// progression, and each of those classes is a row of the band.
#pragma once

#include "kernels/progression/cpu_roots.h"

enum {
    CLASS_BITS = 1 << 19, // No class is longer than this.
    BAND_ROWS = 11,
    BANDS = WHEEL / BAND_ROWS,
    CPU_DEPTH = BAND_ROWS * CLASS_BITS, // No band is longer, and sieving deeper gains nothing.
    // The multiples of primes below this are copied from tables, a chunk at a time. Near this
    // limit, copying costs as much as striking does.
    PATTERN_LIMIT = 384,
    PATTERN_PRIMES = 71, // That many primes lie from FIRST_SIEVING_PRIME up to the limit.
    CHUNK_BYTES = 256,
    // After its class, a row has a spare word for each prime of a group, for strikes that miss.
    ROW_WORDS = CLASS_BITS / 32 + GROUP_PRIMES,
};

// Returns place / BAND_ROWS, for a place in a band or in its spare words. The float nearest to 1/11
// is a little above it, and vectors multiply by that far faster than they divide.
PORTABLE uint32_t band_index(uint32_t place) {
    return (uint32_t)(int32_t)((float)(int32_t)place * (1.0F / BAND_ROWS));
}

// The tables that never change, which all threads share.
typedef struct {
    // Bit i of a prime's pattern is set if the prime divides i.
    uint8_t patterns[PATTERN_PRIMES][PATTERN_LIMIT + CHUNK_BYTES];
    uint32_t clear_bits[256][8]; // This lists the positions of the zeros in each byte.
    SievingPrimes primes;
} SieveTables;

// One thread's sieve.
typedef struct {
    const SieveTables *tables;
    uint64_t count; // The number of candidates in the sweep.
    size_t pattern_count;
    const uint8_t *patterns[PATTERN_PRIMES];
    Root pattern_roots[PATTERN_PRIMES];
    RootGroup *groups; // The groups that strike classes come before those that strike bands.
    size_t class_groups, group_count;
    _Alignas(64) uint32_t struck[BAND_ROWS * ROW_WORDS];
} ClassSieve;

bool sieve_tables_init(SieveTables *tables, Error *error);
void sieve_tables_clear(SieveTables *tables);

// Returns NULL if memory ran out.
ClassSieve *class_sieve_open(const SieveTables *tables);
void class_sieve_close(ClassSieve *sieve);

// Finds where the primes below `limit` strike in a sweep.
void class_sieve_prepare(ClassSieve *sieve, const Sweep *sweep, uint64_t limit);

// Clears the classes of a band, and strikes them with the large primes.
void class_sieve_strike_band(ClassSieve *sieve, uint32_t band);

// Strikes one class of that band with the remaining primes.
void class_sieve_strike(ClassSieve *sieve, uint32_t open_class);

// Lists the index of each survivor in a finished class, from `begin` up to `end`, and returns how
// many there are. Both bounds must be multiples of 8, except at the class's end. The list needs
// room for 8 more entries than the range has bits.
size_t class_sieve_list(const ClassSieve *sieve, uint32_t open_class, uint32_t begin, uint32_t end,
                        uint32_t *list);
