// Reads an export from a file, in whichever encoding it was saved.
#pragma once

#include "server/ledger/ledger.h"

// Sends the file's records to the sink. If the file is a ledger, it sends nothing and sets
// `*is_ledger`.
bool export_file_read(const char *path, RecordSink sink, bool *is_ledger, Error *error);
