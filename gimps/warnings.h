// Warns of a folder in which divvy would do nothing, or would do work that no one sends in.
#pragma once

#include "common/base/log.h"

// `ledger` is the path of the folder's ledger, which keeps a copy of each result.
void warnings_log(const char *folder, const char *ledger, const Log *log);
