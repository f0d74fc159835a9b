// Prints what the ledger knows about numbers: one in words, or many as CSV.
#pragma once

#include "common/protocol/link.h"

// Prints a reply of GET /v1/numbers/NAME.
void number_print(const json_t *number);

// Prints ranges of divisors, as "below 1000, and from 2000 to 3000".
void number_print_ranges(const json_t *ranges);

// Prints a CSV with a row for each number of a job, or of every job if `job` is 0.
bool number_print_table(Link *link, int64_t job, Error *error);
