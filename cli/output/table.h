// The table of jobs that `divvy status` prints, with one row for each job.
#pragma once

#include "searches/search.h"

// Prints `jobs`, a list of their statuses, but no more than `most`. `totals` has the keys of
// /v1/status for the line below the table, or is NULL.
void table_print(SearchTable searches, const json_t *jobs, size_t most, const json_t *totals);
