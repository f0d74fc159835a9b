// The Fibonacci search finds prime factors of the Fibonacci numbers F(n), for prime n. Each is
// either 4kn + 1 and 1 or 9 (mod 20), or (4k + 2)n - 1 and 13 or 17 (mod 20).
//
// search.c describes the numbers to searches/progression/, and scan.c opens the kernels.
#pragma once

#include "searches/search.h"

extern const Search FIBONACCI;
extern const SearchScan FIBONACCI_SCAN;
