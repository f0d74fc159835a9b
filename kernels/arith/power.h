// What the two ways of computing 2^p mod q have in common.
//
// Both test candidates q = first + index * stride, POWER_LANES at a time, and both come in three
// steps: a plan for an exponent and a range of q, a base for one progression, and the residues.
// The same source runs in CUDA kernels, in the CPU scan, and in the tests against GMP.
#pragma once

#include "common/base.h"

// Independent chains of arithmetic: two hide a GPU's latency within its registers, and on a CPU
// the compiler turns 32 into several vectors.
#ifdef __CUDACC__
#define POWER_LANES 2
#define EACH_LANE UNROLL
#else
#define POWER_LANES 32
#define EACH_LANE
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

// The next 32 of an exponent's `left` lowest bits, from the top of a word down: 32-bit instructions
// then steer the ladder. Needs 0 < left < 64.
PORTABLE uint32_t ladder_word(uint64_t exponent, int left) {
    return (uint32_t)(exponent << (64 - left) >> 32);
}
