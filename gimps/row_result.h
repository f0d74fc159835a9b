// What may be told to GIMPS about one exponent, going by the coordinator's report of its row.
#pragma once

#include "gimps/assignment.h"
#include "gimps/preferences.h"

typedef struct {
    char *line;      // NULL if there is nothing to claim yet
    json_t *outside; // divisors that the line cannot hold: the parts of a product in the range
} RowResult;

// "No factor" takes a settled row. `is_local` says that all the work was done on this machine.
// Clear the result whatever happens.
bool row_result_make(RowResult *result, const json_t *row, const Assignment *assignment,
                     const Preferences *preferences, bool is_local, Error *error);
void row_result_clear(RowResult *result);
