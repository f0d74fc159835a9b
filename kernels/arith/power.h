// What the ways of computing 2^p mod q have in common: fp64.h, narrow.h, mixed_power.h,
// montgomery.h and triple_power.h.
//
// Each tests candidates q = first + index * stride, POWER_LANES at a time, and has three steps. It
// makes a plan for an exponent and a range of q, then a base for one progression, and then finds
// the residues. The same source runs in CUDA and OpenCL kernels, in the CPU scan, and in the tests
// against GMP. Plans are made on the host, so OpenCL leaves out the functions that make them.
#pragma once

#ifndef __OPENCL_C_VERSION__
#include <math.h>
#include <string.h>
#endif

#include "kernels/arith/products.h"

// Lanes are independent chains of arithmetic. On a GPU, two hide the latency and still fit the
// registers, and more gain nothing; a kernel may ask for one before it includes this. On a CPU,
// the compiler turns 64 into several vectors. GCC does not vectorise a loop whose body takes a
// local variable's address.
#if defined(__CUDACC__) || defined(__OPENCL_C_VERSION__)
#ifndef POWER_LANES
#define POWER_LANES 2
#endif
#define EACH_LANE UNROLL
#else
#define POWER_LANES 64
#ifdef __clang__
#define EACH_LANE
#else
#define EACH_LANE _Pragma("omp simd simdlen(16)")
#endif
#endif

// Runs i over the lanes, in code that is meant for GPUs and that a CPU need not vectorise.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define FOR_EACH_LANE(i)                                                                           \
    UNROLL                                                                                         \
    for (int i = 0; i < POWER_LANES; i++)
// NOLINTEND(bugprone-macro-parentheses)

// NO_UNROLL precedes a loop that nvcc would unroll at a loss.
#if defined(__CUDA_ARCH__) || defined(__OPENCL_C_VERSION__)
#define NO_UNROLL _Pragma("unroll 1")
#else
#define NO_UNROLL
#endif

// An index is below 2^POWER_INDEX_BITS.
enum { POWER_INDEX_BITS = 19 };

// Keeps nvcc from fetching or computing a value again in every squaring to save a register. On a
// GPU every such instruction takes a turn from the arithmetic.
#ifdef __CUDA_ARCH__
#define KEEP_IN_REGISTER(kind, variable) asm volatile("" : "+" kind(variable))
#else
#define KEEP_IN_REGISTER(kind, variable) (void)(variable)
#endif

// Runs one of two statements for each of an exponent's `steps` lowest bits, from the top down. The
// bits are taken a word at a time, so that 32-bit instructions steer the ladder. It needs steps <
// 64.
#define EACH_BIT(exponent, steps, if_set, if_clear)                                                \
    for (int left = steps; left > 0; left -= 32) {                                                 \
        uint32_t bits = (uint32_t)((exponent) << (64 - left) >> 32);                               \
        for (int step = LESSER(left, 32); step; step--, bits <<= 1) {                              \
            if (bits >> 31)                                                                        \
                (if_set);                                                                          \
            else                                                                                   \
                (if_clear);                                                                        \
        }                                                                                          \
    }

// Returns -1/q mod 2^32. Newton's steps take the 5 correct bits of -3q xor 2 to 40.
PORTABLE uint32_t word_minus_inverse(uint32_t q) {
    uint32_t inverse = (0 - 3 * q) ^ 2;
    UNROLL
    for (int i = 0; i < 3; i++) inverse *= 2 + q * inverse;
    KEEP_IN_REGISTER("r", inverse);
    return inverse;
}

// Returns the upper half of a b + c mod 2^64.
PORTABLE uint32_t word_mad_upper(uint32_t a, uint32_t b, uint64_t c) {
#ifdef __CUDA_ARCH__
    uint32_t upper;
    asm("{ .reg .b32 lower; mad.lo.cc.u32 lower, %1, %2, %3; madc.hi.u32 %0, %1, %2, %4; }"
        : "=r"(upper)
        : "r"(a), "r"(b), "r"((uint32_t)c), "r"((uint32_t)(c >> 32)));
    return upper;
#else
    return (uint32_t)(((uint64_t)a * b + c) >> 32);
#endif
}

// Returns 1/x, within a relative 2 * 2^-24. OpenCL lets a division err by 5 * 2^-24, so there one
// of Newton's steps follows it.
PORTABLE float float_reciprocal(float x) {
#if defined(__CUDA_ARCH__)
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#elif defined(__OPENCL_C_VERSION__)
    const float rough = 1 / x;
    return fmaf(fmaf(-x, rough, 1.0F), rough, rough);
#else
    return 1 / x;
#endif
}
