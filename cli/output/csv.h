// `divvy export --format csv` prints a ledger's findings as a table for a spreadsheet.
#pragma once

#include "cli/command.h"
#include "server/ledger/ledger.h"

// Prints the table. Call this inside a transaction, which it marks as failed if anything goes
// wrong.
void csv_export(Ledger *ledger, const Context *context, int64_t job);

// Prints one cell so that a spreadsheet shows it as it is, and then `end`.
void csv_print_cell(const char *text, char end);
