// What the dashboard and the metrics read. They read a mirror: a second, read-only connection to
// the file, which never waits for the ledger's lock and holds nobody up.
#pragma once

#include "server/ledger/ledger.h"

// file.c. It is closed with ledger_close, before the ledger itself.
Ledger *ledger_open_mirror(const Ledger *ledger, Error *error);

// mirror.c. Heartbeats are in the ledger's memory alone. This copies them, holding its lock for a
// moment at a time, and keeps the old copy if the ledger is stuck. Inside the mirror's transaction.
void ledger_mirror_heartbeats(Ledger *mirror, Ledger *ledger);

// In bytes: the file with its log, and the disk that it is on.
typedef struct {
    double ledger, disk, disk_free;
} LedgerSpace;
bool ledger_space(const Ledger *ledger, LedgerSpace *space);

// views.c: JSON, as docs/openapi.yaml describes it.

typedef struct {
    int64_t job;        // or 0 for all
    const char *match;  // text that a row must have, in either case; may be empty
    const char *search; // whose credit ranks the volunteers; if empty, units do
    int64_t skip, limit;
} RowFilter;

json_t *ledger_view_summary(Ledger *ledger);
json_t *ledger_view_jobs(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_findings(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_workers(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_volunteers(Ledger *ledger, const RowFilter *filter);

int64_t ledger_view_list_length(Ledger *ledger, int64_t job, const char *list);

// The work of each search in `count` periods, the last of which holds the present.
json_t *ledger_view_history(Ledger *ledger, int64_t period_seconds, int64_t count);

// What a job's spans are, apart from simply done.
typedef enum {
    COVERAGE_CHECKED,
    COVERAGE_LEASED,
    COVERAGE_PARKED,
    COVERAGE_OPEN,
    COVERAGE_COUNT
} CoverageState;

typedef struct {
    void (*take)(void *context, CoverageState state, Span span);
    void *context;
} CoverageSink;

// Takes its time from the leases that are out and the second runs, not from the finished units.
void ledger_view_coverage(Ledger *ledger, int64_t job, CoverageSink sink);
