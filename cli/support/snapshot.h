// Fetches a copy of a coordinator's ledger, so that a command can read it as it reads any other.
#pragma once

#include "cli/support/connection.h"

// Opens a copy that is kept in $TMPDIR, in a file with no name. It takes the operator's token.
Ledger *snapshot_open(const Context *context, Error *error);
