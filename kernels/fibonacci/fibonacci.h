// The Fibonacci search: prime factors of F(n) for prime n, which are all 4kn + 1 with a residue of
// 1 or 9 (mod 20), or (4k + 2)n - 1 with one of 13 or 17.
//
//     fibonacci.c   its numbers, its self-test and its row in the table
//     ladder.h      5 F(n) mod q, in each kind of arithmetic
//     cpu.c gpu.cu  the kernels, which put the shared sieve in front of that
#pragma once

#include "kernels/progression/sweep.h"

// Opens the kernels on any device, by calling one of the functions below (see backends.c).
Sweeper *fibonacci_open_kernels(const Device *device, Error *error);
Sweeper *fibonacci_open_cpu(const Device *device, Error *error);
Sweeper *fibonacci_open_cuda(const Device *device, Error *error);
