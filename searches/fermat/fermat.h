// The Fermat search, which finds the prime factors k 2^N + 1 of the numbers 2^2^m + 1.
#pragma once

#include "searches/search.h"

extern const Search FERMAT;
