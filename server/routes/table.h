// The table of routes, which docs/protocol.md describes: who may call each, and which handler
// answers it.
#pragma once

#include "server/rules/state.h"

// Says whether there is such a route and the account may use it, and in which queue the call
// belongs. It is asked before the body is read.
bool routes_admit(const char *path, bool is_post, int64_t account, CallQueue *queue, Error *error);

// Answers a call, and returns the reply or NULL.
json_t *routes_call(Coordinator *coordinator, Call call, int64_t account, Moment now, Error *error);
