// Reaching a coordinator for one command: over HTTP, or by opening its ledger here.
#pragma once

#include "cli/command.h"
#include "server/coordinator.h"
#include "worker/client.h"

typedef struct {
    Link *link;
    Client client;
    Coordinator *coordinator; // NULL over HTTP
} Connection;

// By --ledger if that is given, and else by --server. Close it if this succeeds.
bool connection_open(Connection *connection, const Context *context, bool writes, Error *error);
bool connection_open_ledger(Connection *connection, const Context *context, const char *path,
                            bool writes, Error *error);
void connection_close(Connection *connection);

// Posts, and tries again for a few seconds if the coordinator is starting or busy. Takes over
// `body`.
json_t *connection_post(Link *link, const char *path, json_t *body, Error *error);
