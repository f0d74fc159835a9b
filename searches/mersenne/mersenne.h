// The Mersenne search finds prime factors of 2^p - 1, for prime p. Each has the form q = 2kp + 1,
// with q = +-1 (mod 8).
//
// search.c describes the numbers to searches/progression/, and scan.c opens the kernels.
#pragma once

#include "searches/search.h"

extern const Search MERSENNE;
extern const SearchScan MERSENNE_SCAN;
