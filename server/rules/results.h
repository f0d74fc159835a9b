// Taking in a result. It is judged outside the ledger's lock, and one transaction then records the
// outcome and all that follows from it.
#pragma once

#include "server/rules/state.h"

// Returns the reply, which names the outcome. A result that was sent before gets the same reply.
json_t *results_take(Coordinator *coordinator, int64_t account, const Result *result, Moment now,
                     Error *error);
