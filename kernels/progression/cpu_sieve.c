// Sieving one class in a bitmap, and listing what is left, on a CPU.
//
// A mispredicted branch costs as much as eight strikes. So each loop here runs the same number of
// times as it did for the prime or the word before.
#include "kernels/progression/cpu_sieve.h"

#include <string.h>

// A prime below this strikes a pattern of at least this many words, which is then copied.
enum { PATTERN_WORDS = 256 };

static void strike(uint64_t *words, uint32_t at) {
    words[at / 64] |= (uint64_t)1 << at % 64;
}

static void lay_pattern(uint64_t *restrict words, size_t count, uint32_t prime, uint32_t at) {
    uint64_t pattern[2 * PATTERN_WORDS];
    memset(pattern, 0, prime * sizeof *pattern);
    for (; at < 64 * prime; at += prime) strike(pattern, at);
    size_t period = prime;
    for (; period < PATTERN_WORDS; period *= 2)
        memcpy(pattern + period, pattern, period * sizeof *pattern);
    for (size_t from = 0; from < count; from += period)
        for (size_t i = 0, end = LESSER(period, count - from); i < end; i++)
            words[from + i] |= pattern[i];
}

void bitmap_sieve(Bitmap *struck, uint32_t length, const Root *roots, uint32_t count,
                  uint32_t open_class) {
    const uint32_t words = (length + 63) / 64;
    memset(struck->words, 0, words * sizeof *struck->words);
    const Root *root = roots, *end = roots + count;
    for (; root < end && root->prime < LESSER(PATTERN_WORDS, words / 2); root++)
        lay_pattern(struck->words, words, root->prime, root_in_segment(*root, open_class, 0));
    // A prime strikes length / prime times for certain, and perhaps once more.
    for (uint32_t certain = length; root < end; root++) {
        const uint32_t prime = root->prime;
        if ((uint64_t)certain * prime > length) certain = length / prime;
        uint32_t at = root_in_segment(*root, open_class, 0);
#pragma GCC unroll 4
        for (uint32_t n = certain; n; n--, at += prime) strike(struck->words, at);
        strike(struck->words, LESSER(at, length));
    }
}

void byte_lists_init(ByteLists *lists) {
    *lists = (ByteLists){0};
    for (unsigned byte = 0; byte < 256; byte++)
        for (uint32_t bit = 0; bit < 8; bit++)
            if (byte >> bit & 1) lists->bits[byte][lists->counts[byte]++] = bit;
}

size_t byte_lists_append(const ByteLists *restrict lists, uint64_t word, uint32_t first,
                         uint32_t *restrict list) {
    size_t count = 0;
    for (uint32_t at = first; at < first + 64; at += 8, word >>= 8) {
#pragma omp simd
        for (size_t i = 0; i < 8; i++) list[count + i] = at + lists->bits[word & 255][i];
        count += lists->counts[word & 255];
    }
    return count;
}
