// The table of routes, which docs/protocol.md describes: who may call each, and which handler
// answers it.
#pragma once

#include "server/rules/state.h"

// Says whether there is such a route and the account may use it, and in which queue the call
// belongs. It is asked before the body is read.
bool routes_admit(const char *path, bool is_post, int64_t account, CallQueue *queue, Error *error);

// Says what a POST to the path does with an invite. One that uses an invite needs no token.
typedef enum { INVITE_UNUSED, INVITE_CHECKED, INVITE_JOINS } InviteUse;
InviteUse routes_invite_use(const char *path);

// Answers a call, and returns the reply or NULL.
json_t *routes_call(Coordinator *coordinator, Call call, int64_t account, Moment now, Error *error);
