// Compiles a family's CPU kernels once for each instruction set, and defines open_best_kernels,
// which picks the best set that the processor has.
//
// Before including this file, define the PORTABLE function test_int, which takes a CpuTest's
// arguments and the number of limbs. Also define the macro FLOATING_KERNELS, which lists the
// kernels that need a fused multiply-add as EACH(name, max_bits, test, ...), where each test is a
// PORTABLE CpuTest.
#pragma once

#include "kernels/cpu.h"
#include "kernels/progression/sweep.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and attributes
#define CPU_TEST(name, TARGET, call)                                                               \
    TARGET static void name(const Sweep *sweep, const SurvivorBatch *batch) {                      \
        call;                                                                                      \
    }

#define INTEGER_TESTS(set, TARGET)                                                                 \
    CPU_TEST(set##_2, TARGET, test_int(sweep, batch, 2))                                           \
    CPU_TEST(set##_3, TARGET, test_int(sweep, batch, 3))                                           \
    CPU_TEST(set##_4, TARGET, test_int(sweep, batch, 4))                                           \
    CPU_TEST(set##_5, TARGET, test_int(sweep, batch, 5))
#define INTEGER_ROWS(set)                                                                          \
    {"int", mont_max_bits_5, set##_5, NULL, NULL}, {"int", mont_max_bits_4, set##_4, NULL, NULL},  \
        {"int", mont_max_bits_3, set##_3, NULL, NULL},                                             \
        {"int", mont_max_bits_2, set##_2, NULL, NULL},

#define FLOATING_TEST(name, max_bits, test, set, TARGET)                                           \
    CPU_TEST(set##_##test, TARGET, test(sweep, batch))
#define FLOATING_ROW(name, max_bits, test, set) {name, max_bits, set##_##test, NULL, NULL},

#define VECTOR_KERNELS(set, TARGET)                                                                \
    INTEGER_TESTS(set, TARGET)                                                                     \
    FLOATING_KERNELS(FLOATING_TEST, set, TARGET)                                                   \
    static const SweepKernel set##_kernels[] = {INTEGER_ROWS(set)                                  \
                                                    FLOATING_KERNELS(FLOATING_ROW, set)};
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
