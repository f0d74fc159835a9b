// The HTTP server in front of the coordinator. It handles TLS, tokens and limits, and turns errors
// into status codes. http.c starts and stops it, request.c takes one request through it, guard.c
// holds the limits, and answer.c calls the routes on the threads of pool.c.
#pragma once

#include "server/coordinator.h"
#include "server/factor_hook.h"
#include "server/http/downloads.h"
#include "server/http/listener.h"
#include "server/http/proxy.h"

typedef struct {
    Coordinator *coordinator;
    SearchTable searches;
    const FactorHook *hook;
    Key operator_hash; // This is the hash of the operator's token.
    bool is_private;   // Reading needs a token too.
    // These are PEM text for HTTPS, or NULL. They must outlive the server.
    const char *certificate, *key;
    size_t most_connections;
    // A slow client gets this many seconds, and so does a ledger before it counts as stuck.
    double patience;
    double request_rate; // Each address or volunteer may make this many requests a second.
    Proxies proxies;
    const char *title, *about, *contact; // These introduce the search. They are UTF-8, or NULL.
    Downloads *downloads;                // This may be NULL.
    Log log;
} HttpConfig;

typedef struct HttpServer HttpServer;

// Serves on threads of its own, and takes over the listener's socket.
HttpServer *http_start(const HttpConfig *config, Listener *listener, Error *error);

// Drops slow clients, has overdue leases expired, and watches the ledger. It never waits. Call it a
// few times a second.
void http_tick(HttpServer *server);

// Says whether one change has held the ledger for longer than `patience`. Any thread may ask.
bool http_is_stuck(const HttpServer *server);

// Waits for the requests that are being answered, and refuses those that are queued.
void http_stop(HttpServer *server);
