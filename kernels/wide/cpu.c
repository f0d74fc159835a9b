// The CPU's kernel for wide candidates (see wide.h). This file has the test that runs on any
// processor, and picks one in vectors where the processor has them.
#define WIDE_TEST wide_test_plain
#include "kernels/wide/cpu_test.h"

static void test(const Sweep *sweep, const SurvivorBatch *batch) {
#ifdef __x86_64__
    if (HAS_VECTORS()) {
        (HAS_WIDE_VECTORS() ? wide_test_avx512 : wide_test_avx2)(sweep, batch);
        return;
    }
#endif
    wide_test_plain(sweep, batch);
}

Sweeper *wide_open_cpu(const Device *device, Error *error) {
    static const SweepKernel kernel = {.name = "int", .cpu = test};
    return sweeper_open_cpu(device, &kernel, 1, error);
}
