// Puts into words what the coordinator says that a result found and earned.
#pragma once

#include "common/base/log.h"
#include "common/protocol/message.h"
#include "searches/search.h"

// Names what a search's work counts. A bare "k" after a figure would read as "thousand".
const char *summary_unit(const Search *search);

// Returns a device's credit so far, as "12.5 GHz-days, 3 finds". It is empty if there is no
// summary, as from an older coordinator.
Text summary_credit(const json_t *summary, SearchTable searches);

// Logs each factor or prime that the result found, on a line of its own.
void summary_announce(const json_t *summary, const Log *log);

// Logs what became of the unit. `outcome` may have a reason after it.
void summary_log_unit(const json_t *summary, SearchTable searches, const char *outcome,
                      const Result *result, const Log *log);
