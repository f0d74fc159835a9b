// Taking back the work of a lease, in whichever job it is, so that it is done again.
#pragma once

#include "server/rules/state.h"

// Call it inside a transaction. Returns true if a done unit was opened or a second run was taken
// back, and false if the lease had no result yet: then its result will not count.
bool reopen_lease(Coordinator *coordinator, int64_t lease, const char *why);
