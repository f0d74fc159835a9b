// The queries behind the dashboard and the metrics. Many read a whole table, so they run on a
// mirror.
#include "server/ledger/views.h"

#include "common/base/version.h"
#include "server/ledger/objects.h"

// clang-format off

// A worker that holds two leases counts once.
#define BUSY_WORKERS                                                                               \
    "busy AS MATERIALIZED (SELECT worker, account, job, max(rate) AS rate, count(*) AS held "      \
    "  FROM heartbeats GROUP BY worker) "

// This is the standing of a worker `w`, given its account `a` and its row in `busy`. A worker that
// waits for work asks at least once a minute, and `seen_at` may be a minute behind.
#define WORKER_STANDING(now)                                                                       \
    "CASE WHEN a.id != 1 AND token_hash IS NULL THEN 'revoked' "                                   \
    "  WHEN coalesce(w.quarantine, a.quarantine) NOT NULL THEN 'quarantined' "                     \
    "  WHEN held THEN 'working' WHEN seen_at > " now " - 300 THEN 'idle' ELSE 'away' END"
#define WORKERS_IN_FULL                                                                            \
    "workers AS w JOIN accounts AS a ON a.id = w.account LEFT JOIN busy ON worker = w.id "

// Active jobs come first, then paused ones, then the newest of the rest.
#define JOB_ORDER                                                                                  \
    "iif(finished_at IS NULL AND state != 'cancelled', state = 'paused', 2), "                     \
    "iif(finished_at IS NULL AND state != 'cancelled', -priority, -coalesce(finished_at, 0)), id"

// The paged queries share their parameters.
#define FILTER_VALUES(filter)                                                                      \
    INTEGER((filter)->skip), INTEGER((filter)->limit + 1), TEXT((filter)->match)
#define PAGED " LIMIT ?2 OFFSET ?1"
#define MATCHES(text) "(?3 = '' OR instr(lower(" text "), lower(?3)))"

// clang-format on

_Static_assert(ACCOUNT_OPERATOR == 1, "the queries here spell it out");

static json_t *first_row(Ledger *ledger, sqlite3_stmt *rows) {
    return query_step(ledger, rows) ? row_object(ledger, rows) : NULL;
}

static json_t *list_of(Ledger *ledger, sqlite3_stmt *rows, int64_t limit) {
    json_t *items = json_array();
    while (limit-- && query_step(ledger, rows)) wire_append(&items, row_object(ledger, rows));
    return items;
}

static json_t *page_of(Ledger *ledger, const char *key, sqlite3_stmt *rows,
                       const RowFilter *filter) {
    json_t *items = list_of(ledger, rows, filter->limit), *page = json_object();
    bool has_more = (int64_t)json_array_size(items) == filter->limit && query_step(ledger, rows);
    row_set(ledger, page, key, items);
    row_set(ledger, page, "next",
            has_more ? json_integer(filter->skip + filter->limit) : json_null());
    return page;
}

json_t *ledger_view_summary(Ledger *ledger) {
    // clang-format off
    json_t *summary = first_row(ledger, SELECT_ALL(ledger,
        "SELECT '" DIVVY_VERSION "' AS version, coalesce(sum(factor_count), 0) AS factor_count, "
        "(SELECT count FROM distinct_factors) AS distinct_factor_count, "
        "coalesce(sum(units_done), 0) AS units_done, "
        "coalesce(sum(units_done + units_reopened), 0) AS results_accepted, "
        "coalesce(sum(units_rejected), 0) AS results_rejected, "
        "(SELECT count(*) FROM heartbeats) AS units_leased, "
        "(SELECT count(*) FROM units INDEXED BY units_parked WHERE state = 'parked') "
        "  AS units_parked, "
        "(SELECT count(*) - 1 FROM accounts) AS volunteers, "
        "(SELECT count(*) FROM unannounced) AS factors_unannounced, "
        "json_object('active', count(*) FILTER (WHERE finished_at IS NULL AND state = 'active'), "
        "  'paused', count(*) FILTER (WHERE finished_at IS NULL AND state = 'paused'), "
        "  'cancelled', count(*) FILTER (WHERE finished_at IS NULL AND state = 'cancelled'), "
        "  'complete', count(finished_at)) AS \"jobs:json\" "
        "FROM jobs", NO_VALUES));
    row_set(ledger, summary, "workers", first_row(ledger, SELECT_ALL(ledger,
        "WITH " BUSY_WORKERS ", everyone AS MATERIALIZED "
        "  (SELECT " WORKER_STANDING("?") " AS standing FROM " WORKERS_IN_FULL ") "
        "SELECT count(*) FILTER (WHERE standing = 'working') AS working, "
        "count(*) FILTER (WHERE standing = 'idle') AS idle, "
        "count(*) FILTER (WHERE standing = 'away') AS away, "
        "count(*) FILTER (WHERE standing = 'quarantined') AS quarantined, "
        "count(*) FILTER (WHERE standing = 'revoked') AS revoked FROM everyone",
        INTEGER(ledger->now.wall))));
    row_set(ledger, summary, "searches", list_of(ledger, SELECT_ALL(ledger,
        "WITH " BUSY_WORKERS "SELECT search, total(rate) AS rate, total(work_done) AS work_done, "
        "coalesce(sum(workers), 0) AS workers FROM jobs LEFT JOIN "
        "(SELECT job, total(rate) AS rate, count(*) AS workers FROM busy GROUP BY job) ON job = id "
        "GROUP BY search ORDER BY 4 DESC, sum(units_done) DESC, search", NO_VALUES), INT64_MAX));
    // clang-format on
    return summary;
}

json_t *ledger_view_jobs(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        SELECT_JOBS("?4 IN (0, id) AND " MATCHES("search || ' ' || title")
                    " ORDER BY " JOB_ORDER PAGED, JOB_ORDER),
        FILTER_VALUES(filter), INTEGER(filter->job));
    // clang-format on
    return page_of(ledger, "jobs", rows, filter);
}

json_t *ledger_view_findings(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "SELECT id, job, (SELECT search FROM jobs WHERE id = job) AS search, point, list, "
        "entry AS \"entry:json\", " DATE(found_at) ", " FINDER " FROM findings "
        "WHERE iif(?4, job = ?4 AND list != '" LIST_KNOWN_FACTORS "', NOT is_repeat) AND " MATCHES("entry") " ORDER BY id DESC" PAGED,
        FILTER_VALUES(filter), INTEGER(filter->job));
    // clang-format on
    return page_of(ledger, "findings", rows, filter);
}

int64_t ledger_view_list_length(Ledger *ledger, int64_t job, const char *list) {
    return SELECT_INTEGER(ledger, "SELECT count(*) FROM findings WHERE list = ? AND job = ?",
                          TEXT(list), INTEGER(job));
}

json_t *ledger_view_workers(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "WITH " BUSY_WORKERS "SELECT id, name, volunteer, device, model, standing, quarantine, "
        "rate, (SELECT search FROM jobs WHERE id = job) AS search, units_done, " DATE(seen_at) " "
        "FROM (SELECT w.id, w.name, a.name AS volunteer, device, model, w.units_done, seen_at, "
        "  job, coalesce(rate, 0.0) AS rate, coalesce(w.quarantine, a.quarantine) AS quarantine, "
           WORKER_STANDING("?4") " AS standing FROM " WORKERS_IN_FULL "WHERE "
           MATCHES("w.name || ' ' || a.name || ' ' || model || ' ' || standing")
        "  ORDER BY iif(held, NULL, -seen_at), rate DESC, w.id" PAGED ")",
        FILTER_VALUES(filter), INTEGER(ledger->now.wall));
    // clang-format on
    return page_of(ledger, "workers", rows, filter);
}

json_t *ledger_view_volunteers(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "WITH owned AS MATERIALIZED (SELECT account, count(*) AS workers, total(work) AS work "
        "  FROM workers LEFT JOIN credits ON worker = id AND search = ?4 GROUP BY account) "
        "SELECT * FROM (SELECT id, "
        "  rank() OVER (ORDER BY coalesce(work, 0) DESC, units_done DESC) AS rank, name, "
        "  coalesce(work, 0.0) AS work, coalesce(work / total(work) OVER (), 0.0) AS share, "
        "  units_done, coalesce(workers, 0) AS workers, "
        "  CASE WHEN id != 1 AND token_hash IS NULL THEN 'revoked' "
        "    WHEN quarantine NOT NULL THEN 'quarantined' ELSE 'good' END AS standing "
        "  FROM accounts LEFT JOIN owned ON account = id WHERE id != 1 OR workers) "
        "WHERE " MATCHES("name || ' ' || standing") " ORDER BY rank, id" PAGED,
        FILTER_VALUES(filter), TEXT(filter->search));
    // clang-format on
    return page_of(ledger, "volunteers", rows, filter);
}

json_t *ledger_view_history(Ledger *ledger, int64_t period_seconds, int64_t count) {
    int64_t begin = (ledger->now.wall / period_seconds - count + 1) * period_seconds;
    sqlite3_stmt *rows = SELECT_ALL(ledger,
                                    "SELECT search, (minute - ?1) / ?2, total(work) FROM history "
                                    "WHERE minute >= ?1 AND minute < ?1 + ?2 * ?3 GROUP BY 1, 2",
                                    INTEGER(begin), INTEGER(period_seconds), INTEGER(count));
    json_t *work = json_object();
    while (query_step(ledger, rows)) {
        const char *search = column_text(rows, 0);
        if (!json_object_get(work, search)) {
            json_t *zeros = json_array();
            for (int64_t i = 0; i < count; i++) wire_append(&zeros, json_integer(0));
            row_set(ledger, work, search, zeros);
        }
        if (json_array_set_new(json_object_get(work, search), (size_t)sqlite3_column_int64(rows, 1),
                               json_real(sqlite3_column_double(rows, 2))) != 0)
            query_fail_memory(ledger);
    }
    return json_pack("{s:I, s:I, s:I, s:o}", "begin", (json_int_t)begin, "period_seconds",
                     (json_int_t)period_seconds, "periods", (json_int_t)count, "work", work);
}

// Each row is a span and its state. Neighbours in the same state are joined.
static void pass_on(Ledger *ledger, sqlite3_stmt *rows, CoverageSink sink) {
    Span joined = {0};
    CoverageState state = COVERAGE_COUNT;
    while (query_step(ledger, rows)) {
        Span span = column_span(ledger, rows, 0);
        CoverageState next = (CoverageState)sqlite3_column_int(rows, 2);
        if (next == state && point_equal(joined.end, span.begin)) {
            joined.end = span.end;
            continue;
        }
        if (state != COVERAGE_COUNT) sink.take(sink.context, state, joined);
        joined = span, state = next;
    }
    if (state != COVERAGE_COUNT) sink.take(sink.context, state, joined);
}

void ledger_view_coverage(Ledger *ledger, int64_t job, CoverageSink sink) {
    // clang-format off
    pass_on(ledger, SELECT_ALL(ledger,
        "SELECT start, stop, CASE state WHEN 'leased' THEN ?2 WHEN 'parked' THEN ?3 ELSE ?4 END "
        "FROM units INDEXED BY units_pending "
        "WHERE state IN ('open', 'leased', 'parked') AND job = ?1 ORDER BY start",
        INTEGER(job), INTEGER(COVERAGE_LEASED), INTEGER(COVERAGE_PARKED), INTEGER(COVERAGE_OPEN)), sink);
    if (ledger_job_totals(ledger, job).work_checked <= 0) return;
    pass_on(ledger, SELECT_ALL(ledger,
        "SELECT start, reached, ?2 FROM leases AS l INDEXED BY leases_repeating "
        "WHERE repeats IS NOT NULL AND job = ?1 AND " STANDS
        " AND (SELECT " STANDS " FROM leases WHERE id = l.repeats)",
        INTEGER(job), INTEGER(COVERAGE_CHECKED)), sink);
    // clang-format on
}
