// What the dashboard and the metrics read. Like every GET, they read a mirror: another, read-only
// connection to the file, which never waits for the ledger's lock and holds nobody up.
#pragma once

#include "server/config.h"
#include "server/ledger/ledger.h"

// Opens a mirror. Close it with ledger_close, before the ledger itself.
Ledger *ledger_open_mirror(const Ledger *ledger, Error *error);

// Copies the heartbeats, which are in the ledger's memory alone. It holds the ledger's lock for a
// moment at a time, and keeps the old copy if the ledger is stuck. Call it inside the mirror's
// transaction.
void ledger_mirror_heartbeats(Ledger *mirror, Ledger *ledger);

// Marks the workers that have missed several heartbeats as silent, and takes their rates away.
void ledger_mirror_find_silent(Ledger *mirror, const CoordinatorConfig *config);

// The sizes, in bytes, of the file with its log and of the disk that it is on.
typedef struct {
    double ledger, disk, disk_free;
} LedgerSpace;
bool ledger_space(const Ledger *ledger, LedgerSpace *space);

// The views are JSON, as docs/openapi.yaml describes it.

// A filter chooses a view's rows. A member that is 0 chooses nothing.
typedef struct {
    int64_t job, account;
    const char *match; // A row must have this text, in either case. It may be empty.
    int64_t skip, limit;

    // A job also matches if it has this id, which puts it first, or if it has this number. A series
    // of 0 stands for any whose numbers go by their exponents.
    int64_t exact_job;
    bool has_number;
    NumberRange number;

    const char *lists;       // Findings must be in one of these lists, which are a JSON array.
    bool has_short_lists;    // No list of factors is among them, so they are read by their index.
    const char *number_name; // The findings of this number also match, and come first.
    int64_t finding, upto;   // These choose one finding, or those with ids up to this one.

    bool only_trouble;  // Workers must be silent or quarantined.
    const char *search; // This search's credit ranks the volunteers. If it is empty, units do.
    bool is_week;       // Only the last week's credit counts.
} RowFilter;

json_t *ledger_view_summary(Ledger *ledger);
json_t *ledger_view_jobs(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_findings(Ledger *ledger, const RowFilter *filter);

// Lists the names that the filter's number has in any job, each as an object with "number".
json_t *ledger_view_number_names(Ledger *ledger, const RowFilter *filter);

// worker_views.c
json_t *ledger_view_workers(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_standings(Ledger *ledger); // It counts the workers in each standing.
// It lists the jobs with parked spans, each with the last failure there.
json_t *ledger_view_parked(Ledger *ledger, int64_t limit);
// Returns NULL unless there is open work that no one has asked for lately.
json_t *ledger_view_neglect(Ledger *ledger);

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
    void (*take)(void *context, CoverageState state, Span span, unsigned level);
    void *context;
} CoverageSink;

// Sends those spans to the sink. It reads the pending units and the second runs, and never the
// finished units.
void ledger_view_coverage(Ledger *ledger, int64_t job, CoverageSink sink);
