// The CPU's test of wide candidates, in the vectors of AVX2.
#ifdef __x86_64__
#define WIDE_VECTOR_BITS 256
#define WIDE_TEST wide_test_avx2
#include "kernels/wide/cpu_test.h"
#endif
