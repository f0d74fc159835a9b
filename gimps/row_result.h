// What may be told to GIMPS about one exponent, going by the coordinator's report of its row.
#pragma once

#include "gimps/assignment.h"
#include "gimps/preferences.h"

typedef struct {
    char *line;      // NULL if there is nothing to claim yet
    json_t *outside; // divisors that the line cannot hold: the parts of a product in the range
} Verdict;

// "No factor" takes a settled row. `is_local` says that all the work was done on this machine.
// Clear the verdict whatever happens.
bool verdict_reach(Verdict *verdict, const json_t *row, const Assignment *assignment,
                   const Preferences *preferences, bool is_local, Error *error);
void verdict_clear(Verdict *verdict);

// The bit level that holds a factor, given in decimal: 2^(level - 1) <= factor < 2^level.
unsigned verdict_level_of(const char *factor);
