// The CPU's test of wide candidates, in the vectors of AVX-512.
#ifdef __x86_64__
#define WIDE_VECTOR_BITS 512
#define WIDE_TEST wide_test_avx512
#include "kernels/wide/cpu_test.h"
#endif
