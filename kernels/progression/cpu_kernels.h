// Compiles a search's CPU kernels once for each instruction set, and picks a set at run time.
//
// Include it after defining the PORTABLE functions test_fp64 and test_mixed, which take what a
// CpuTest takes, and test_int, which also takes the number of limbs. FP64_REACH and MIXED_REACH
// name the reaches of the first two.
#pragma once

#include "kernels/cpu.h"
#include "kernels/progression/sweep.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and attributes
#define CPU_TEST(name, TARGET, call)                                                               \
    TARGET static void name(const Sweep *sweep, const Batch *batch) {                              \
        call;                                                                                      \
    }

#define INTEGER_TESTS(set, TARGET)                                                                 \
    CPU_TEST(set##_2, TARGET, test_int(sweep, batch, 2))                                           \
    CPU_TEST(set##_3, TARGET, test_int(sweep, batch, 3))                                           \
    CPU_TEST(set##_4, TARGET, test_int(sweep, batch, 4))                                           \
    CPU_TEST(set##_5, TARGET, test_int(sweep, batch, 5))
#define INTEGER_ROWS(set)                                                                          \
    {"int", mont_reach_5, set##_5, NULL}, {"int", mont_reach_4, set##_4, NULL},                    \
        {"int", mont_reach_3, set##_3, NULL}, {                                                    \
        "int", mont_reach_2, set##_2, NULL                                                         \
    }

#define VECTOR_KERNELS(set, TARGET)                                                                \
    INTEGER_TESTS(set, TARGET)                                                                     \
    CPU_TEST(set##_fp64, TARGET, test_fp64(sweep, batch))                                          \
    CPU_TEST(set##_mixed, TARGET, test_mixed(sweep, batch))                                        \
    static const SweepKernel set##_kernels[] = {INTEGER_ROWS(set),                                 \
                                                {"fp64", FP64_REACH, set##_fp64, NULL},            \
                                                {"mixed", MIXED_REACH, set##_mixed, NULL}};
// NOLINTEND(bugprone-macro-parentheses)

INTEGER_TESTS(plain, )
static const SweepKernel plain_kernels[] = {INTEGER_ROWS(plain)};
VECTOR_KERNELS(vector, VECTOR)
VECTOR_KERNELS(wide, WIDE_VECTOR)

static Sweeper *open_best_kernels(const Device *device, Error *error) {
    if (HAS_WIDE_VECTORS())
        return sweeper_open_cpu(device, wide_kernels, COUNT_OF(wide_kernels), error);
    return HAS_VECTORS() ? sweeper_open_cpu(device, vector_kernels, COUNT_OF(vector_kernels), error)
                         : sweeper_open_cpu(device, plain_kernels, COUNT_OF(plain_kernels), error);
}
