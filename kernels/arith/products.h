// Products of 32-bit words that are added to a sum. Each function has its meaning in plain C, and a
// form for NVIDIA's GPUs, where each product and its sum are then one instruction. Given the plain
// form, the compiler splits the sum off into two more, or regroups a chain of them.
//
// A carry chain stays inside one asm statement, because separate statements may be reordered.
#pragma once

#include "common/base/types.h"

// A dword is a pair of words.
PORTABLE uint32_t dword_lower(uint64_t dword) {
    return (uint32_t)dword;
}

PORTABLE uint32_t dword_upper(uint64_t dword) {
    return (uint32_t)(dword >> 32);
}

PORTABLE uint64_t dword_join(uint32_t lower, uint32_t upper) {
#ifdef __CUDA_ARCH__
    uint64_t dword;
    asm("mov.b64 %0, {%1, %2};" : "=l"(dword) : "r"(lower), "r"(upper));
    return dword;
#else
    return (uint64_t)upper << 32 | lower;
#endif
}

// Returns the upper word of two after a shift to the left, by up to 31 bits.
PORTABLE uint32_t word_shift_in(uint32_t lower, uint32_t upper, unsigned bits) {
#ifdef __CUDA_ARCH__
    return __funnelshift_l(lower, upper, bits);
#else
    return dword_upper(dword_join(lower, upper) << bits);
#endif
}

// Returns a b + c mod 2^32.
PORTABLE uint32_t word_mad(uint32_t a, uint32_t b, uint32_t c) {
#ifdef __CUDA_ARCH__
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
#else
    return a * b + c;
#endif
}

// Returns a b + c mod 2^64.
PORTABLE uint64_t dword_mad(uint32_t a, uint32_t b, uint64_t c) {
#ifdef __CUDA_ARCH__
    asm("{ .reg .b32 lower, upper; mov.b64 {lower, upper}, %0;"
        "mad.lo.cc.u32 lower, %1, %2, lower; madc.hi.u32 upper, %1, %2, upper;"
        "mov.b64 %0, {lower, upper}; }"
        : "+l"(c)
        : "r"(a), "r"(b));
    return c;
#else
    return (uint64_t)a * b + c;
#endif
}

// A sum of products mod 2^96, which is `sum` + 2^64 `above`.
typedef struct {
    uint64_t sum;
    uint32_t above;
} Column;

PORTABLE Column column_of(uint64_t sum) {
    Column column = {sum, 0};
    return column;
}

// Returns the column divided by 2^32, which is what it carries into the next one.
PORTABLE uint64_t column_carry(Column column) {
    return dword_join(dword_upper(column.sum), column.above);
}

// Adds a b + 2^64 c d.
PORTABLE Column column_add_two(Column column, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
#ifdef __CUDA_ARCH__
    asm("{ .reg .b32 lower, upper; mov.b64 {lower, upper}, %0;"
        "mad.lo.cc.u32 lower, %2, %3, lower; madc.hi.cc.u32 upper, %2, %3, upper;"
        "madc.lo.u32 %1, %4, %5, %1; mov.b64 %0, {lower, upper}; }"
        : "+l"(column.sum), "+r"(column.above)
        : "r"(a), "r"(b), "r"(c), "r"(d));
#else
    // A product and one word cannot overflow. To find a carry by comparing would be slower.
    const uint64_t low = dword_mad(a, b, dword_lower(column.sum)),
                   carry = column_carry(column) + dword_upper(low);
    column.sum = dword_join(dword_lower(low), dword_lower(carry));
    column.above = word_mad(c, d, dword_upper(carry));
#endif
    return column;
}

// Adds a b.
PORTABLE Column column_add(Column column, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    asm("{ .reg .b32 lower, upper; mov.b64 {lower, upper}, %0;"
        "mad.lo.cc.u32 lower, %2, %3, lower; madc.hi.cc.u32 upper, %2, %3, upper;"
        "addc.u32 %1, %1, 0; mov.b64 %0, {lower, upper}; }"
        : "+l"(column.sum), "+r"(column.above)
        : "r"(a), "r"(b));
    return column;
#else
    return column_add_two(column, a, b, 0, 0);
#endif
}
