// What the dashboard and the metrics read. Like every GET, they read a mirror: another, read-only
// connection to the file, which never waits for the ledger's lock and holds nobody up.
#pragma once

#include "server/ledger/ledger.h"

// Opens a mirror. Close it with ledger_close, before the ledger itself.
Ledger *ledger_open_mirror(const Ledger *ledger, Error *error);

// Copies the heartbeats, which are in the ledger's memory alone. It holds the ledger's lock for a
// moment at a time, and keeps the old copy if the ledger is stuck. Call it inside the mirror's
// transaction.
void ledger_mirror_heartbeats(Ledger *mirror, Ledger *ledger);

// The sizes, in bytes, of the file with its log and of the disk that it is on.
typedef struct {
    double ledger, disk, disk_free;
} LedgerSpace;
bool ledger_space(const Ledger *ledger, LedgerSpace *space);

// The views are JSON, as docs/openapi.yaml describes it.

typedef struct {
    int64_t job;        // The job is 0 for all jobs.
    const char *match;  // A row must have this text, in either case. It may be empty.
    const char *search; // This search's credit ranks the volunteers. If it is empty, units do.
    int64_t skip, limit;
} RowFilter;

json_t *ledger_view_summary(Ledger *ledger);
json_t *ledger_view_jobs(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_findings(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_workers(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_volunteers(Ledger *ledger, const RowFilter *filter);

int64_t ledger_view_list_length(Ledger *ledger, int64_t job, const char *list);

// Returns the work of each search in `count` periods, the last of which holds the present.
json_t *ledger_view_history(Ledger *ledger, int64_t period_seconds, int64_t count);

// The states that a span of a job can be in, apart from simply done.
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

// Sends those spans to the sink. It reads the pending units and the second runs, and never the
// finished units.
void ledger_view_coverage(Ledger *ledger, int64_t job, CoverageSink sink);
