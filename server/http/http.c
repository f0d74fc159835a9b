// Starting, watching and stopping the HTTP server, by libmicrohttpd.
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/http/request.h"
#include "server/ledger/health.h"

enum {
    MOST_SOCKET_THREADS = 8,
    // At its own limit libmicrohttpd stops accepting, which looks like a hang. So it gets this many
    // more connections than we serve, to refuse in words.
    SURPLUS_CONNECTIONS = 256,
    OTHER_FILES = 128 + MOST_DOWNLOADS,
    // libmicrohttpd reads the headers into half of this memory, and copies the cookies into the
    // rest.
    CONNECTION_BYTES = 3 * MOST_HEADER_BYTES,
};

static void note_connection(void *argument, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event) {
    HttpServer *server = argument;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = guard_connect(
            &server->guard,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*state)
        guard_disconnect(&server->guard, *state);
}

// Raises the limit on open files as far as it goes, and returns how many connections that allows.
static size_t affordable_connections(const HttpConfig *config) {
    const size_t others = SURPLUS_CONNECTIONS + OTHER_FILES,
                 wanted = config->most_connections + others;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return config->most_connections;
    files.rlim_cur = GREATER(files.rlim_cur, LESSER(wanted, files.rlim_max));
    setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur >= wanted) return config->most_connections;
    size_t most = files.rlim_cur > 2 * others ? files.rlim_cur - others : files.rlim_cur / 2;
    log_line(&config->log, LOG_WARNING, "the limit on open files allows only %zu connections",
             most);
    return most;
}

static bool start_daemon(HttpServer *server, int socket, Error *error) {
    const HttpConfig *config = &server->config;
    long threads = LESSER(sysconf(_SC_NPROCESSORS_ONLN) / 2, MOST_SOCKET_THREADS);
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, threads > 1 ? threads : 0, NULL},
        {MHD_OPTION_CONNECTION_LIMIT,
         (intptr_t)server->guard.most_connections + SURPLUS_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)note_connection, server},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)request_begin, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_end, server},
        {config->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)config->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)config->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME;
    server->daemon =
        MHD_start_daemon(flags | (config->key ? MHD_USE_TLS : 0), 0, NULL, NULL, request_step,
                         server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon) return true;
    return config->key ? FAIL(error, ERROR_INPUT,
                              "cannot start HTTPS: the certificate and its key must belong "
                              "together, in PEM form, with no passphrase")
                       : FAIL(error, ERROR_SYSTEM, "cannot start the HTTP server");
}

static void expire(PoolTask *task, bool is_stopping) {
    HttpServer *server = (HttpServer *)task;
    if (!is_stopping) {
        coordinator_expire(server->config.coordinator, server->expiry_at);
        ledger_check_disk(coordinator_ledger(server->config.coordinator), server->expiry_at);
    }
    flag_set(&server->is_expiring, false);
}

HttpServer *http_start(const HttpConfig *config, Listener *listener, Error *error) {
    HttpServer *server = calloc(1, sizeof *server);
    if (!server) return NO_MEMORY(error);
    server->config = *config;
    server->expiry = (PoolTask){.run = expire, .account = ACCOUNT_POOL_OWNER};
    server->guard = (Guard){.most_connections = affordable_connections(config),
                            .patience = config->patience,
                            .request_rate = config->request_rate,
                            .is_encrypted = config->key};
    guard_init(&server->guard);
    server->started_at = server->sound_at = clock_now().wall;
    server->views = view_cache_open(coordinator_ledger(config->coordinator),
                                    coordinator_link(config->coordinator)->job_cache,
                                    coordinator_config(config->coordinator), error);
    if (server->views && pool_start(&server->pool, POOL_THREADS, POOL_NORMAL, error) &&
        pool_start(&server->viewer, 1, POOL_LOW, error) &&
        pool_start(&server->reader, 1, POOL_LOW, error)) {
        int socket = listener->socket;
        listener->socket = -1;
        if (start_daemon(server, socket, error)) return server;
    }
    http_stop(server);
    return NULL;
}

static void announce_trouble(HttpServer *server) {
    const Log *log = &server->config.log;
    const char *trouble = http_trouble(server);
    if (!trouble) __atomic_store_n(&server->sound_at, clock_now().wall, __ATOMIC_RELAXED);
    if (trouble == server->last_trouble) return;
    server->last_trouble = trouble;
    if (!trouble)
        log_line(log, LOG_INFO, "the ledger is working again");
    else if (http_is_stuck(server))
        log_line(log, LOG_ERROR, "the ledger has been stuck for %g s: check its disk",
                 server->config.patience);
    else
        log_line(log, LOG_ERROR, "%s", trouble);
}

// The task that expires leases waits behind the heartbeats that came before it, and goes by the
// time when it was queued. So a worker does not lose its lease because the queue is long.
void http_tick(HttpServer *server) {
    guard_sweep(&server->guard);
    if (!flag_is_raised(&server->is_expiring)) {
        flag_set(&server->is_expiring, true);
        server->expiry_at = clock_now();
        if (!pool_offer(&server->pool, QUEUE_BRIEF, &server->expiry))
            flag_set(&server->is_expiring, false);
    }
    announce_trouble(server);
}

// libmicrohttpd aborts if a connection is still suspended, and none is once the pools have stopped.
void http_stop(HttpServer *server) {
    pool_stop(&server->pool);
    pool_stop(&server->viewer);
    pool_stop(&server->reader);
    if (server->daemon) MHD_stop_daemon(server->daemon);
    view_cache_close(server->views);
    free(server);
}
