// The types and the few operations in which wide_power.h is written. A Limb is a signed 32-bit
// number, a Sum is a signed 64-bit one, and a Word is 64 bits without a sign.
//
// If a file sets WIDE_VECTOR_BITS to 256 or 512 before it includes this one, on x86-64, each is
// a vector that holds one such number for each of several candidates. The vectors are explicit,
// because GCC's own spend most of their time moving limbs between lanes of 32 and of 64 bits.
#pragma once

#include "common/base/types.h"
#include "kernels/cpu.h"

#ifdef WIDE_VECTOR_BITS

#include <immintrin.h>

// The lanes have no sign, so that a sanitizer does not take each sum apart to check it.
typedef uint64_t Word __attribute__((vector_size(WIDE_VECTOR_BITS / 8)));
typedef int64_t SignedWord __attribute__((vector_size(WIDE_VECTOR_BITS / 8)));
typedef Word Limb, Sum;

#if WIDE_VECTOR_BITS == 512
#define WIDE_TARGET WIDE_VECTOR
#define SIGNED_PRODUCT(a, b) _mm512_mul_epi32((__m512i)(a), (__m512i)(b))
#else
#define WIDE_TARGET VECTOR
#define SIGNED_PRODUCT(a, b) _mm256_mul_epi32((__m256i)(a), (__m256i)(b))
#endif
#define WIDE_STEP WIDE_TARGET PORTABLE

WIDE_STEP Limb limb_from(int32_t value) {
    return (Limb){0} + (uint64_t)value;
}

WIDE_STEP Sum signed_mad(Limb a, Limb b, Sum c) {
    return (Sum)SIGNED_PRODUCT(a, b) + c;
}

WIDE_STEP Limb low_product(Limb a, Limb b) {
    return (Limb)SIGNED_PRODUCT(a, b);
}

WIDE_STEP Sum signed_shift(Sum sum, uint32_t bits) {
#if WIDE_VECTOR_BITS == 512
    return (Sum)((SignedWord)sum >> bits);
#else // AVX2 can only shift zeros in.
    const uint64_t sign = 1ULL << 63;
    return ((sum ^ sign) >> bits) - (sign >> bits);
#endif
}

#else

typedef uint64_t Word;
typedef int32_t Limb;
typedef int64_t Sum;

#define WIDE_TARGET
#define WIDE_STEP PORTABLE

WIDE_STEP Limb limb_from(int32_t value) {
    return value;
}

// Returns a b + c. On a GPU this form stays one instruction, where the plain one becomes three.
WIDE_STEP Sum signed_mad(Limb a, Limb b, Sum c) {
#ifdef __CUDA_ARCH__
    asm("{ .reg .b32 lower, upper; mov.b64 {lower, upper}, %0;"
        "mad.lo.cc.s32 lower, %1, %2, lower; madc.hi.s32 upper, %1, %2, upper;"
        "mov.b64 %0, {lower, upper}; }"
        : "+l"(c)
        : "r"(a), "r"(b));
    return c;
#else
    return (Sum)a * b + c;
#endif
}

// Only the low 32 bits of the result have a meaning.
WIDE_STEP Limb low_product(Limb a, Limb b) {
    return (Limb)((uint32_t)a * (uint32_t)b);
}

// Shifts right by under 32 bits. Masking the count tells nvcc so.
WIDE_STEP Sum signed_shift(Sum sum, uint32_t bits) {
    return sum >> (bits & 31);
}

#endif
