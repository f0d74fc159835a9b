// Macros that compile a CPU kernel for vector instructions, and that ask at run time whether the
// processor has them. One program can then carry the kernels for every instruction set.
#pragma once

// On x86-64 a kernel is compiled for AVX2 with BMI2 and FMA, or for AVX-512, and is used only if
// the processor has them. Kernels with neither attribute run anywhere. No FP64 kernel is among
// those, since FP64 needs a fused multiply-add. Every 64-bit Arm processor has that, and NEON.
#ifdef __x86_64__
#define VECTOR __attribute__((target("avx2,bmi2,fma")))
#define WIDE_VECTOR __attribute__((target("avx2,bmi2,fma,avx512f,avx512dq,avx512vl")))
#define HAS_VECTORS()                                                                              \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&                           \
     __builtin_cpu_supports("fma"))
#ifdef DIVVY_NO_AVX512 // This lets a processor that has both test or time the AVX2 kernels.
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
