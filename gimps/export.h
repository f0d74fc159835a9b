// A ledger's Mersenne results, as lines for results.json.txt.
#pragma once

#include "cli/command.h"
#include "server/ledger/ledger.h"

// Prints them. Call it inside a transaction, which it fails if it fails.
void gimps_export(Ledger *ledger, const Context *context);
