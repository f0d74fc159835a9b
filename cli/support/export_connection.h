// Opens a connection to an export, which answers the status routes as its ledger would.
#pragma once

#include "cli/support/connection.h"

// Opens a ledger or an export for reading. If the file is neither, the error is the ledger's.
bool connection_open_ledger_or_export(Connection *connection, const Context *context,
                                      const char *path, Error *error);
