// The double Mersenne search, which finds the prime factors of 2^(2^P - 1) - 1.
#pragma once

#include "searches/search.h"

extern const Search DOUBLE_MERSENNE;
