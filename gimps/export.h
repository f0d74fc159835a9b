// A ledger's Mersenne results, as lines for results.json.txt.
#pragma once

#include "common/base/log.h"
#include "server/ledger/ledger.h"

// Prints them. Call it inside a transaction, which it fails if it fails.
void gimps_export(Ledger *ledger, SearchTable searches, const Arguments *arguments, const Log *log);
