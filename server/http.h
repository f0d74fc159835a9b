// HTTP in front of the coordinator: tokens, the limit on bodies, and errors as status codes.
#pragma once

#include "common/token.h"
#include "server/coordinator.h"
#include "server/listener.h"

typedef struct {
    Coordinator *coordinator;
    Token token;
    Log log;
    struct MHD_Daemon *daemon;
} HttpServer;

// Serves on threads of its own, and takes over the listener's socket. The caller has filled in all
// but `daemon`, and keeps the struct in place until http_stop.
bool http_start(HttpServer *server, Listener *listener, Error *error);

// Waits for the requests that are being answered.
void http_stop(HttpServer *server);
