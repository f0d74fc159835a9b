// The coverage map of a job: how much of each cell is in each state.
#pragma once

#include "server/ledger/ledger.h"

// Call it inside a transaction.
json_t *coverage_of(Ledger *ledger, const Job *job, int64_t id, Error *error);
