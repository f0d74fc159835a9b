// Choosing between the two kernels of a family that is built on word.h: one computes in doubles,
// and the other in integers.
#pragma once

#include <string.h>

#include "common/base/types.h"

// The names that --kernel gives the two, as a list that ends with NULL.
#define WORD_KERNEL_NAMES ((const char *const[]){"fp64", "int", NULL})

// Every device can run the integer kernel. This says how a device fares with the other.
typedef struct {
    bool is_available, is_preferred;
} Fp64Support;

static inline bool word_has_kernel(Fp64Support fp64, const char *kernel) {
    return !strcmp(kernel, "int") || (!strcmp(kernel, "fp64") && fp64.is_available);
}

// Says whether to run the FP64 kernel. If the wanted kernel is NULL, or is not one that the device
// has, the device's preference decides.
static inline bool word_picks_fp64(Fp64Support fp64, const char *wanted) {
    return wanted && word_has_kernel(fp64, wanted) ? !strcmp(wanted, "fp64") : fp64.is_preferred;
}
