// A ledger's findings as a table for a spreadsheet.
#pragma once

#include "cli/command.h"
#include "server/ledger/ledger.h"

// Prints it. Call it inside a transaction, which it fails if it fails.
void csv_export(Ledger *ledger, const Context *context);
