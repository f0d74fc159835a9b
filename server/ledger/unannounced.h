// The queue of factors for which --on-factor has yet to run. Call these inside a transaction.
#pragma once

#include "server/ledger/ledger.h"

// From now until the ledger is closed, each new factor is queued by the change that finds it.
void ledger_unannounced_collect(Ledger *ledger);

// Returns the oldest factors, each as its entry with `id`, `job` and `found_at`.
json_t *ledger_unannounced_list(Ledger *ledger, int64_t most);

void ledger_unannounced_remove(Ledger *ledger, int64_t finding);
