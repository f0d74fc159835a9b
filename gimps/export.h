// `divvy export --format gimps` prints any ledger's Mersenne results as lines for results.json.txt.
#pragma once

#include "common/base/log.h"
#include "server/ledger/ledger.h"

// Prints the lines, with the names that --user and --computer give. Call this inside a transaction,
// which it marks as failed if anything goes wrong.
// It prints only the job `only`, unless that is 0.
void gimps_export(Ledger *ledger, SearchTable searches, int64_t only, const Arguments *arguments,
                  const Log *log);
