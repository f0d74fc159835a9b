// The state of the HTTP server, and libmicrohttpd's callbacks for one request.
#pragma once

#include <microhttpd.h>

#include "server/http/guard.h"
#include "server/http/http.h"
#include "server/http/pool.h"
#include "server/views/cache.h"

enum { MOST_HEADER_BYTES = 16 << 10 };

struct HttpServer {
    PoolTask expiry;
    Moment expiry_at; // The task that expires leases was queued at this time.
    Flag is_expiring;
    HttpConfig config;
    Guard guard;
    Pool pool;
    Pool viewer; // This pool makes the views, even while every other thread waits for the ledger.
    Pool reader; // This pool answers the other GETs, except the operator's.
    ViewCache *views;
    int64_t started_at;
    int64_t responses[HTTP_STATUSES], system_failures; // These counts change atomically.
    int64_t sound_at; // There was last no trouble at this time. It changes atomically.
    struct MHD_Daemon *daemon;
    const char *last_trouble; // Only the thread that calls http_tick uses this.
};

// Says in a few words why the coordinator cannot take results, or returns NULL if it can.
const char *http_trouble(const HttpServer *server);

void http_process_stats(HttpServer *server, ProcessStats *stats);

void *request_begin(void *server, const char *path, struct MHD_Connection *connection);
enum MHD_Result request_step(void *server, struct MHD_Connection *connection, const char *url,
                             const char *method, const char *version, const char *piece,
                             size_t *piece_size, void **state);
void request_end(void *server, struct MHD_Connection *connection, void **state,
                 enum MHD_RequestTerminationCode reason);
