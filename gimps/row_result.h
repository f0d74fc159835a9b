// Decides what may be told to GIMPS about one exponent, which is one row of a job, going by the
// coordinator's report on that row.
#pragma once

#include "gimps/assignment.h"
#include "gimps/preferences.h"

typedef struct {
    char *line; // This is NULL if there is nothing to report yet.
    // The line cannot hold these divisors, which come from a product of factors that lies in the
    // range.
    json_t *outside;
} RowResult;

// A line says "no factor" only if the row is settled. `is_local` says that all the work was done on
// this machine. The caller clears the result whatever happens.
bool row_result_make(RowResult *result, const json_t *row, const Assignment *assignment,
                     const Preferences *preferences, bool is_local, Error *error);
void row_result_clear(RowResult *result);
