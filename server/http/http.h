// HTTP in front of the coordinator: TLS, tokens, limits, and errors as status codes.
#pragma once

#include "server/coordinator.h"
#include "server/factor_hook.h"
#include "server/http/listener.h"
#include "server/http/proxy.h"

typedef struct {
    Coordinator *coordinator;
    SearchTable searches;
    const FactorHook *hook;
    Key operator_hash;             // of the operator's token
    bool is_private;               // reading needs a token too
    const char *certificate, *key; // PEM text for HTTPS, or NULL; they must outlive the server
    size_t most_connections;
    double patience;     // seconds for a slow client, and before the ledger counts as stuck
    double request_rate; // a second, for each address or volunteer
    Proxies proxies;
    Log log;
} HttpConfig;

typedef struct HttpServer HttpServer;

// Serves on threads of its own, and takes over the listener's socket.
HttpServer *http_start(const HttpConfig *config, Listener *listener, Error *error);

// Drops slow clients, has overdue leases expired, and watches the ledger. It never waits. Call it a
// few times a second.
void http_tick(HttpServer *server);

// Whether one change has held the ledger for longer than `patience`. Any thread may grant.
bool http_is_stuck(const HttpServer *server);

// Waits for the requests that are being answered, and refuses those that are queued.
void http_stop(HttpServer *server);
