// The kernels that test candidates q for dividing a Fibonacci number F(n). A sweep's row is n, and
// a residue is the low 64 bits of 5 F(n) mod q.
//
//     ladder.h          that residue, in each kind of arithmetic
//     narrow_ladder.h   the same in one more kind, for CPUs only
//     triple_ladder.h   the same in two more kinds, for GPUs only
//     cpu.c, gpu.cu     the kernels, each a ladder behind the sieve of kernels/progression/
#pragma once

#include "kernels/progression/sweep.h"

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Sweeper *fibonacci_open_kernels(const Device *device, Error *error);
Sweeper *fibonacci_open_cpu(const Device *device, Error *error);
Sweeper *fibonacci_open_cuda(const Device *device, Error *error);
Sweeper *fibonacci_open_opencl(const Device *device, Error *error);
