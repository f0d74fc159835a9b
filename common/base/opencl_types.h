// Gives OpenCL C the names that the shared arithmetic takes from C. types.h includes this in place
// of C's headers, when a .cl file is being compiled.
#pragma once

// The arithmetic's bounds count every rounding, so no product and sum may be fused unasked.
#pragma OPENCL FP_CONTRACT OFF

typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define UINT64_MAX ULONG_MAX
#define fmaf fma
#define fabsf fabs

// This has the layout of the host's type, so that a kernel's arguments can hold one.
typedef struct __attribute__((aligned(16))) {
    uint64_t low, high;
} u128;

// Returns the 32 bits of `n` that start at bit `from`.
static inline uint32_t u128_word(u128 n, unsigned from) {
    if (from >= 64) return (uint32_t)(n.high >> (from - 64));
    return (uint32_t)(n.low >> from | n.high << 1 << (63 - from));
}

// Returns a b + c mod 2^128.
static inline u128 u128_mad(u128 a, uint64_t b, u128 c) {
    u128 sum = {a.low * b + c.low, a.high * b + mul_hi(a.low, b) + c.high};
    sum.high += sum.low < c.low;
    return sum;
}
