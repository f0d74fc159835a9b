// Sieving one class in a bitmap, and listing what is left, on a CPU.
#pragma once

#include "kernels/arith/power.h"
#include "kernels/progression/roots.h"

// The longest class: 64 KiB, which stays in the cache.
enum { CLASS_BITS = 1 << POWER_INDEX_BITS };

// One word past the longest class takes the strikes that miss.
typedef struct {
    uint64_t words[CLASS_BITS / 64 + 1];
} Bitmap;

// The roots are those of root_small, and ascend by their primes. None is root_never.
void bitmap_sieve(Bitmap *struck, uint32_t length, const Root *roots, uint32_t count,
                  uint32_t open_class);

// The positions of each byte's set bits.
typedef struct {
    uint32_t bits[256][8];
    uint8_t counts[256];
} ByteLists;

void byte_lists_init(ByteLists *lists);

// Lists `first` plus the position of each set bit, and returns how many there were. It may write
// to all of 64 entries.
size_t byte_lists_append(const ByteLists *lists, uint64_t word, uint32_t first, uint32_t *list);
