// The kernels that test candidates q = k m + 1 of up to 288 bits, which serve the Fermat and double
// Mersenne searches. cpu.c and gpu.cu put the sieve of kernels/progression/ in front of the chain
// of squarings in kernels/arith/wide_power.h.
//
// Their sweeps are wide, with m = 2^N or m = 2^(P + 1) - 2. A residue is the low 64 bits of
// (2^(-m/2) - 1) mod q. A sweeper has one kernel, which picks its own width for each sweep.
#pragma once

#include "kernels/progression/sweep.h"

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Sweeper *wide_open_kernels(const Device *device, Error *error);
Sweeper *wide_open_cpu(const Device *device, Error *error);
Sweeper *wide_open_cuda(const Device *device, Error *error);
Sweeper *wide_open_opencl(const Device *device, Error *error);

// The CPU's test for each instruction set. The last two exist only on x86-64.
CpuTest wide_test_plain, wide_test_avx2, wide_test_avx512;
