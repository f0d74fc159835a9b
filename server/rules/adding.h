// Adding a job: storing its input, importing what its list says, and taking over earlier work.
#pragma once

#include "server/rules/state.h"

// Adds a loaded job unless the ledger has it, in transactions of its own. Returns its id, or 0.
int64_t adding_store(Coordinator *coordinator, const Job *job, Moment now, bool *is_new,
                     Error *error);
