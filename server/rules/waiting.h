// Keeping one volunteer from stalling a job. It could lease the last open units, give them back
// before they expire, and lease them again at once, for ever. So a volunteer that has dropped much
// work gets no lease while another account is waiting for one. Call these inside a transaction.
#pragma once

#include "server/rules/state.h"

// Notes that an account got no lease in any of the searches that are keys of `rates`.
void waiting_note(Coordinator *coordinator, int64_t account, const json_t *rates, Moment now);

// Says whether an account must leave a span to others, of which it would take `work` at most.
bool waiting_goes_first(Coordinator *coordinator, int64_t account, const Job *job, Span span,
                        double work, Moment now);
