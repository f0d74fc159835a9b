// The self-test tries a scanner on jobs with published answers before it is trusted with work, so
// that a faulty device or build wastes no leases.
#pragma once

#include "searches/search.h"

// Scans each of the search's known jobs with one kernel, under fresh ringers, and judges the tally
// as the coordinator would. It stops at the first failure. `*jobs` is set to how many passed, which
// is 0 if the device lacks the kernel.
bool selftest_run(const Search *search, Scanner *scanner, const Device *device, const char *kernel,
                  unsigned *jobs, Error *error);
