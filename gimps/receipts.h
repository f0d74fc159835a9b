// A receipt is a result line that the ledger keeps, so that a crash loses no result. A finished
// stage's line is first stored in the ledger, then appended to results.json.txt, and only then
// counts against worktodo.txt. After a crash, each step can be taken again.
#pragma once

#include "gimps/queue.h"

// Stores the line of each stage that is due, and takes those stages off the queue. `*has_repeat` is
// raised if the ledger had one of the lines already.
bool receipts_store(Ledger *ledger, StageQueue *queue, bool *has_repeat, Error *error);

// Returns the receipts that are not yet closed, as the ledger lists them.
json_t *receipts_load(Ledger *ledger, Error *error);
bool receipt_is_appended(const json_t *receipt);

// Raises the levels of the entries that the receipts cover.
bool receipts_apply(const json_t *receipts, Worktodo *worktodo, StopAfterFactor stop, Error *error);

// Says on standard output, in words, what a result line reports.
bool receipt_print(const char *line, Error *error);
