// The metrics, in Prometheus's text format. docs/monitoring.md lists them.
#pragma once

#include "server/caller.h"
#include "server/ledger/ledger.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum { HTTP_STATUSES = 600 };

// What the process knows about itself, and the ledger does not.
typedef struct {
    int64_t started_at;
    int64_t responses[HTTP_STATUSES]; // The replies are counted by their status.
    int64_t system_failures, factor_hook_failures;
    size_t connections, most_connections, waiting[QUEUE_COUNT];
    double busy_seconds;
    bool is_stuck;
    const char *trouble; // This says why no result can be taken, or is NULL.
    int64_t trouble_since;
} ProcessStats;

// Call it inside a transaction. The caller frees the text, which is NULL if memory ran out.
char *metrics_of(Ledger *ledger, const ProcessStats *stats);
