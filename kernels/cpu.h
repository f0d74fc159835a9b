// Compiling a CPU kernel for vector instructions, and asking whether it can run.
#pragma once

// On x86-64 a kernel is compiled for AVX2 with BMI2 and FMA, or for AVX-512, and is used only if
// the processor has them. The plain ones run anywhere; FP64 is not among them, since it needs a
// fused multiply-add. Every 64-bit Arm processor has that, and NEON.
#ifdef __x86_64__
#define VECTOR __attribute__((target("avx2,bmi2,fma")))
#define WIDE_VECTOR __attribute__((target("avx2,bmi2,fma,avx512f,avx512dq,avx512vl")))
#define HAS_VECTORS()                                                                              \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&                           \
     __builtin_cpu_supports("fma"))
#ifdef DIVVY_NO_AVX512 // to test or time the AVX2 kernels on a processor that has both
#define HAS_WIDE_VECTORS() false
#else
#define HAS_WIDE_VECTORS()                                                                         \
    (HAS_VECTORS() && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
#endif
#else
#define VECTOR
#define WIDE_VECTOR
#define HAS_VECTORS() true
#define HAS_WIDE_VECTORS() false
#endif
