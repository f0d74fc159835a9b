// The factors that --on-factor has yet to be told of. All of these run inside a transaction.
#pragma once

#include "server/ledger/ledger.h"

// Until the ledger is closed, each new factor is entered here by the change that finds it.
void ledger_unannounced_collect(Ledger *ledger);

// The oldest ones, each as its entry with `id`, `job` and `found_at`.
json_t *ledger_unannounced_list(Ledger *ledger, int64_t most);

void ledger_unannounced_remove(Ledger *ledger, int64_t finding);
