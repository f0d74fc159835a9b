// Scanning a progression job: picks kernels, plans sweeps, and turns matches into hits.
#pragma once

#include "common/search.h"
#include "kernels/progression/sweep.h"

// Takes over the sweeper, and times its kernels. The sweeper may be the NULL of a failed opening.
Scanner *progression_scanner_open(Sweeper *sweeper, unsigned open_mod_8, Error *error);
void progression_scanner_close(Scanner *scanner);
bool progression_has_kernel(const Scanner *scanner, const char *kernel);
ScanStatus progression_scan(Scanner *scanner, const Job *job, Span span, const ScanOptions *options,
                            Tally *tally, Error *error);
