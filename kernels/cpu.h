// Compiling a CPU kernel for vector instructions, and asking whether it can run.
#pragma once

// On x86-64 the vector kernels are compiled for AVX2 and FMA, and are used only if the processor
// has both. The plain ones run anywhere; FP64 is not among them, since it needs a fused
// multiply-add.
#ifdef __x86_64__
#define VECTOR __attribute__((target("avx2,fma")))
#define HAS_VECTORS() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define VECTOR
#define HAS_VECTORS() true
#endif
