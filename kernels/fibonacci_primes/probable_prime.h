// The scan's test of a Fibonacci number that has no trial divisor. It runs on the host's cores,
// whatever the device is. The coordinator does not call it: searches/fibonacci_primes/check.c comes
// to the same verdict by a route of its own.
#pragma once

#include "common/base/flag.h"

// Applies Fermat's test to the base 3 to F(n), and Baillie-PSW if it passes. `*residue` gets the
// low 64 bits of 3^(F(n) - 1) mod F(n). Returns false if the test was cancelled.
bool probable_prime_test(uint32_t n, const Flag *cancel, bool *is_prime, uint64_t *residue);
