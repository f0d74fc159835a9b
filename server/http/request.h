// The server's insides, and libmicrohttpd's callbacks for one request.
#pragma once

#include <microhttpd.h>

#include "server/http/guard.h"
#include "server/http/http.h"
#include "server/http/pool.h"
#include "server/views/cache.h"

struct HttpServer {
    PoolTask expiry;
    Moment expiry_at; // when it was queued
    Flag is_expiring;
    HttpConfig config;
    Guard guard;
    Pool pool;
    Pool viewer; // makes the views, even while every other thread waits for the ledger
    ViewCache *views;
    int64_t started_at;
    int64_t responses[HTTP_STATUSES], system_failures; // atomic
    struct MHD_Daemon *daemon;
    bool was_stuck; // the ticking thread's alone
};

void http_process_stats(HttpServer *server, ProcessStats *stats);

void *request_begin(void *server, const char *path, struct MHD_Connection *connection);
enum MHD_Result request_step(void *server, struct MHD_Connection *connection, const char *url,
                             const char *method, const char *version, const char *piece,
                             size_t *piece_size, void **state);
void request_end(void *server, struct MHD_Connection *connection, void **state,
                 enum MHD_RequestTerminationCode reason);
