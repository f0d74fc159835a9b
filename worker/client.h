// A client is the link (common/protocol/link.h) that reaches a coordinator over HTTP or HTTPS.
#pragma once

#include "common/base/file.h"
#include "common/base/token.h"
#include "common/protocol/link.h"

typedef struct {
    Link link;
    char url[512];            // The URL has no slash at the end.
    bool is_loopback;         // The coordinator is on this machine.
    Flag has_answered;        // A call has succeeded.
    Path ca_file;             // If this is not empty, it replaces the system's trusted issuers.
    Token token;              // The caller fills this in. It is sent unless it is empty.
    const char *token_source; // A refusal says that the token came from here, unless this is NULL.
} Client;

// Checks the URL, and connects to nothing yet. "http://" may be left out. Call it before any
// threads start.
bool client_init(Client *client, const char *url, Error *error);

// Has the client trust only the issuers in a PEM file.
bool client_trust(Client *client, const char *ca_file, Error *error);
