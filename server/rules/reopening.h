// Taking back work, in whichever job it is, so that it is done again. The operator reopens leases
// one by one. A recall goes back over all the unconfirmed work of a source that is in doubt.
#pragma once

#include "server/ledger/standings.h"
#include "server/rules/state.h"

// Call it inside a transaction. Returns true if a done unit was opened or a second run was taken
// back, and false if the lease had no result yet: then its result will not count.
bool reopen_lease(Coordinator *coordinator, int64_t lease, const char *why);

// Call it inside a transaction, with no JobProgress open. It reopens what other jobs had covered
// with the results that have been withdrawn.
void reliances_follow_up(Coordinator *coordinator);

// Call it inside a transaction. It orders second runs of a source's unconfirmed work, back to where
// that was last shown to be sound, or else reopens that work. `worker` may be 0 for any device.
void recall_order(Coordinator *coordinator, Source source, int64_t worker, bool reopens);

// Carries out the next part of the recalls, in a short transaction of its own. It returns true if
// more may remain.
bool recall_advance(Coordinator *coordinator, Moment now);
