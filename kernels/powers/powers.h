// The kernels that test candidates q for dividing 2^p - 1 or 2^p + 1, which serve the Mersenne and
// Wagstaff searches. cpu.c and gpu.cu put the sieve of kernels/progression/ in front of the powers
// that kernels/arith/ computes.
//
// A sweep's row is p. If its addend is -1, a residue is the low 64 bits of (2^p - 1) mod q, and if
// it is 1, of -(2^p + 1) mod q. As 2^p mod q is never 0, neither takes more than a subtraction.
#pragma once

#include "kernels/progression/sweep.h"

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Sweeper *powers_open_kernels(const Device *device, Error *error);
Sweeper *powers_open_cpu(const Device *device, Error *error);
Sweeper *powers_open_cuda(const Device *device, Error *error);
Sweeper *powers_open_opencl(const Device *device, Error *error);
