// Sieving one class in a bitmap, and listing what is left, on a CPU.
#pragma once

#include "kernels/progression/roots.h"

enum {
    CLASS_BITS = 1 << 20, // the longest class: 128 KiB, which stays in the L2 cache
    CPU_DEPTH = ROOT_UNCUT_LIMIT,
    // Primes below this are copied from tables, a stretch at a time. Near it, that costs as much as
    // striking does.
    PATTERN_LIMIT = 384,
    PATTERN_PRIMES = 71, // from FIRST_SIEVING_PRIME on
    STRETCH_BYTES = 256,
    GROUP_PRIMES = 64, // the larger primes strike in groups of this many
};

// What never changes, and all threads share.
typedef struct {
    // Bit i is set if the prime divides i.
    uint8_t patterns[PATTERN_PRIMES][PATTERN_LIMIT + STRETCH_BYTES];
    uint32_t clear_bits[256][8]; // for each byte, where its zeros are
    SievingPrimes primes;
} SieveTables;

// The fields of root_small, as the arrays that a vector loads. Spare places hold root_never.
typedef struct {
    uint32_t prime[GROUP_PRIMES], first[GROUP_PRIMES], per_class[GROUP_PRIMES];
} RootGroup;

// One thread's sieve.
typedef struct {
    const SieveTables *tables;
    size_t pattern_count, group_count;
    const uint8_t *patterns[PATTERN_PRIMES];
    Root pattern_roots[PATTERN_PRIMES];
    RootGroup *groups;
    // Past the class, each prime of a group has a word of its own for the strikes that miss.
    _Alignas(64) uint32_t struck[CLASS_BITS / 32 + GROUP_PRIMES];
} ClassSieve;

bool sieve_tables_init(SieveTables *tables, Error *error);
void sieve_tables_clear(SieveTables *tables);

// NULL if memory ran out.
ClassSieve *class_sieve_open(const SieveTables *tables);
void class_sieve_close(ClassSieve *sieve);

// Finds where the primes below `limit` strike in a sweep.
void class_sieve_prepare(ClassSieve *sieve, const Sweep *sweep, uint64_t limit);

void class_sieve_strike(ClassSieve *sieve, uint32_t open_class, uint32_t length);

// Lists `first` + i for each survivor at begin + i, with i below `bits`, and returns how many there
// are. `begin` is a multiple of 8, and so is `bits`, except at the class's end. The list needs room
// for bits + 8 entries.
size_t class_sieve_list(const ClassSieve *sieve, uint32_t begin, uint32_t bits, uint32_t first,
                        uint32_t *list);
