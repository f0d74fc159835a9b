// Reaching a coordinator for one command: over HTTP, or by opening its ledger here.
#pragma once

#include "cli/command.h"
#include "server/coordinator.h"
#include "worker/client.h"

typedef struct {
    Link *link;
    Client client;
    Coordinator *coordinator; // NULL over HTTP
} Reach;

// By --ledger if that is given, and else by --server. Close it if this succeeds.
bool reach_open(Reach *reach, const Context *context, bool writes, Error *error);
bool reach_open_ledger(Reach *reach, const Context *context, const char *path, bool writes,
                       Error *error);
void reach_close(Reach *reach);

// Posts, and tries again for a few seconds if the coordinator is starting or busy. Takes over
// `body`.
json_t *reach_post(const Reach *reach, const char *path, json_t *body, Error *error);
