// A link to a coordinator over HTTP.
#pragma once

#include "common/base/token.h"
#include "common/protocol/link.h"

typedef struct {
    Link link;
    char url[512];       // with no slash at the end
    bool is_loopback;    // the coordinator is on this machine
    const char *ca_file; // trusted in place of the system's authorities; may be NULL
    Token token;         // sent unless it is empty; the caller fills it in
} Client;

// Checks the URL, and connects to nothing yet. "http://" may be left out. Call it before any
// threads start.
bool client_init(Client *client, const char *url, Error *error);
