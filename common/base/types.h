// The basic types and macros that every file uses. Host C, CUDA C++ and OpenCL C all include
// this header.
#pragma once

#ifdef __OPENCL_C_VERSION__
#include "common/base/opencl_types.h"
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned __int128 u128;
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))
// These two evaluate an argument twice.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

// PORTABLE marks a function that compiles for both the host and the device. It is always inlined,
// so that constant arguments specialise it and the caller's instruction set applies.
#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define PORTABLE static inline __attribute__((always_inline))
#endif

// UNROLL precedes a short loop whose bounds are constant once it is inlined.
#if defined(__CUDA_ARCH__) || defined(__OPENCL_C_VERSION__) || defined(__clang__)
#define UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

#ifndef __OPENCL_C_VERSION__
// Returns the number of bits that `n` needs, which is 0 for 0.
static inline unsigned u128_bits(u128 n) {
    uint64_t high = (uint64_t)(n >> 64), low = (uint64_t)n;
    if (high) return 128 - (unsigned)__builtin_clzll(high);
    return low ? 64 - (unsigned)__builtin_clzll(low) : 0;
}

// Returns 2^bits - 1, for bits from 0 to 128.
static inline u128 u128_ones(unsigned bits) {
    return bits ? ~(u128)0 >> (128 - bits) : 0;
}

// Returns the 32 bits of `n` that start at bit `from`. Code that OpenCL compiles too reads a u128
// only through this, because there it is a struct.
PORTABLE uint32_t u128_word(u128 n, unsigned from) {
    return (uint32_t)(n >> from);
}
#endif
