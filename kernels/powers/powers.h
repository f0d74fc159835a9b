// The kernels for 2^p - 1 and 2^p + 1, on each kind of device.
#pragma once

#include "kernels/progression/sweep.h"

// A sweep's variant. The kernels give the low 64 bits of (2^p - 1) mod q, or of -(2^p + 1) mod q.
// As 2^p mod q is never 0, neither takes more than a subtraction.
enum { POWER_MINUS_ONE, POWER_PLUS_ONE };

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Sweeper *powers_open_kernels(const Device *device, Error *error);
Sweeper *powers_open_cpu(const Device *device, Error *error);
Sweeper *powers_open_cuda(const Device *device, Error *error);

#ifndef __cplusplus
#include "searches/search.h"

// powers.c: the scanner, and by GMP the whole of what a variant computes.
Scanner *powers_open_scanner(const Device *device, Error *error);
u128 powers_residue(uint64_t p, u128 q, int variant);
#endif
