// Testing a scanner before it is trusted with work.
#pragma once

#include "searches/search.h"

// Scans each of the search's known jobs with one kernel, under fresh ringers, and judges the tally
// as the coordinator would. Stops at the first miss. `*jobs` is how many passed: none, if the
// device lacks the kernel.
bool selftest_run(const Search *search, Scanner *scanner, const Device *device, const char *kernel,
                  unsigned *jobs, Error *error);
