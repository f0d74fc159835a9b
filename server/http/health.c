// What the HTTP server knows about its own health, for /healthz, the metrics and the watchdog.
#include "server/ledger/health.h"
#include "server/http/request.h"

bool http_is_stuck(const HttpServer *server) {
    return ledger_busy_seconds(coordinator_ledger(server->config.coordinator)) >
           server->config.patience;
}

const char *http_trouble(const HttpServer *server) {
    static const char *const troubles[] = {
        [LEDGER_SOUND] = NULL,
        [LEDGER_MISSING] = "the ledger's file is no longer where it was opened",
        [LEDGER_UNWRITABLE] = "the ledger's disk is full, or refuses writes"};
    return http_is_stuck(server)
               ? "the ledger is stuck"
               : troubles[ledger_health(coordinator_ledger(server->config.coordinator))];
}

void http_process_stats(HttpServer *server, ProcessStats *stats) {
    *stats = (ProcessStats){
        .started_at = server->started_at,
        .system_failures = __atomic_load_n(&server->system_failures, __ATOMIC_RELAXED),
        .factor_hook_failures = factor_hook_failures(server->config.hook),
        .connections = guard_count_connections(&server->guard),
        .most_connections = server->guard.most_connections,
        .busy_seconds = ledger_busy_seconds(coordinator_ledger(server->config.coordinator)),
        .is_stuck = http_is_stuck(server),
        .trouble = http_trouble(server),
        .trouble_since = __atomic_load_n(&server->sound_at, __ATOMIC_RELAXED)};
    for (size_t i = 0; i < HTTP_STATUSES; i++)
        stats->responses[i] = __atomic_load_n(&server->responses[i], __ATOMIC_RELAXED);
    size_t reading[QUEUE_COUNT];
    pool_count_waiting(&server->pool, stats->waiting);
    pool_count_waiting(&server->reader, reading);
    stats->waiting[QUEUE_READS] += reading[QUEUE_READS];
}
