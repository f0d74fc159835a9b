// A connection is how a short command reaches a coordinator: over HTTP, or by opening the ledger in
// this process. The command calls the same routes either way.
#pragma once

#include "cli/command.h"
#include "server/coordinator.h"
#include "worker/client.h"

typedef struct {
    Link *link;
    Client client;
    Coordinator *coordinator; // This is NULL for a connection over HTTP.
} Connection;

// Connects by --ledger if that is given, and otherwise by --server. If this succeeds, the caller
// closes the connection.
bool connection_open(Connection *connection, const Context *context, bool writes, Error *error);
bool connection_open_ledger(Connection *connection, const Context *context, const char *path,
                            bool writes, Error *error);
void connection_close(Connection *connection);

// If no server was named and none has answered, the user means the ledger of `divvy run`. This says
// whether that is so, given the error of a call that only reads.
bool connection_means_local_ledger(const Context *context, const Error *error);

// Posts, and tries again for two seconds if the coordinator is starting or busy. It takes over
// `body`.
json_t *connection_post(Link *link, const char *path, json_t *body, Error *error);
