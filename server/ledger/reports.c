// The JSON that the status routes return.
#include "common/base/version.h"
#include "server/ledger/coverage.h"
#include "server/ledger/numbers.h"
#include "server/ledger/objects.h"

enum { LISTED_WITHOUT_FACTOR = 100, LISTED_PARKED = 100 };
enum { PAGE_BYTES = 4 << 20 }; // A page of findings ends at this size. A client reads 16 MiB.

#define FOUND_AT DATE(found_at)
#define SEEN_AT DATE(seen_at)
#define SELECT_FINDINGS                                                                            \
    "SELECT id, job, entry AS \":json\", " FOUND_AT ", " FINDER " FROM findings "

// Sets the key that leads to the next page, if this one is full and rows remain.
static void set_next(Ledger *ledger, json_t *report, sqlite3_stmt *rows, bool full, int64_t last) {
    row_set(ledger, report, "next",
            full && query_step(ledger, rows) ? json_integer(last) : json_null());
}

json_t *ledger_report_status(Ledger *ledger) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        "SELECT '" DIVVY_VERSION "' AS version, count(*) AS job_count, "
        "count(finished_at) AS jobs_complete, coalesce(sum(units_done), 0) AS units_done, "
        "(SELECT count(*) FROM leases WHERE held) AS units_leased, "
        "(SELECT count(DISTINCT worker) FROM leases WHERE held) AS workers_busy, "
        "coalesce(sum(factor_count), 0) AS factor_count, "
        "(SELECT count FROM distinct_factors) AS distinct_factor_count FROM jobs",
        NO_VALUES);
    return row ? row_object(ledger, row) : NULL;
}

json_t *ledger_report_jobs(Ledger *ledger, Page page) {
    sqlite3_stmt *rows = SELECT_ALL(ledger, SELECT_JOBS("id > ? ORDER BY id LIMIT ? + 1", "id"),
                                    INTEGER(page.after), INTEGER(page.limit));
    return rows_page(ledger, "jobs", rows, page);
}

// Adds one page of the job's findings, in the order of its line, each to its own list.
static void add_findings(Ledger *ledger, json_t *report, int64_t job, Page page) {
    row_set(ledger, report, LIST_FACTORS, json_array());
    row_set(ledger, report, LIST_OTHER_FACTORS, json_array());
    row_set(ledger, report, LIST_PRIMES, json_array());
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT id, list, entry FROM findings WHERE job = ?1 AND (point, entry) > ("
        "coalesce((SELECT point FROM findings WHERE id = ?2), x''), "
        "coalesce((SELECT entry FROM findings WHERE id = ?2), '')) ORDER BY point, entry",
        INTEGER(job), INTEGER(page.after));
    int64_t count = 0, last = 0, bytes = 0;
    for (; count < page.limit && bytes < PAGE_BYTES && query_step(ledger, rows); count++) {
        bytes += sqlite3_column_bytes(rows, 2);
        const char *list = column_text(rows, 1);
        if (!json_object_get(report, list)) row_set(ledger, report, list, json_array());
        if (json_array_append_new(json_object_get(report, list), column_json(ledger, rows, 2)) != 0)
            query_fail_memory(ledger);
        last = sqlite3_column_int64(rows, 0);
    }
    set_next(ledger, report, rows, count == page.limit || bytes >= PAGE_BYTES, last);
}

// The offsets without a factor are those for which no job has found one.
static void add_offsets(Ledger *ledger, json_t *report, int64_t id) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT offset_count, offset_count - offsets_known, "
                   "offset_count - offsets_hit FROM jobs WHERE id = ? AND offset_count",
                   INTEGER(id));
    Job *job = row ? ledger_scan_open(ledger, id, 0) : NULL;
    if (!job) return;
    json_t *first =
        ledger_offsets_without_factor(ledger, job->search->coverage->range(job),
                                      job->search->window->of(job), LISTED_WITHOUT_FACTOR);
    row_set(ledger, report, "offsets",
            json_pack("{s:s, s:s, s:o, s:o, s:s}", "count", column_text(row, 0), "without_factor",
                      column_text(row, 1), "first_without_factor", first, "searched",
                      ledger_report_window(ledger, job), "without_factor_in_job",
                      column_text(row, 2)));
    job_close(job);
}

static json_t *list_parked(Ledger *ledger, int64_t job) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT start, stop, (SELECT reason FROM leases AS l INDEXED BY leases_failed WHERE failed "
        "AND job = ?1 AND l.stop > u.start AND l.start < u.stop ORDER BY id DESC) FROM units AS u "
        "INDEXED BY units_parked WHERE state = 'parked' AND job = ?1 ORDER BY start LIMIT ?2",
        INTEGER(job), INTEGER(LISTED_PARKED));
    json_t *list = json_array();
    while (query_step(ledger, rows)) {
        Span span = column_span(ledger, rows, 0);
        wire_append(&list, json_pack("{s:s, s:s, s:s}", "begin", point_text(span.begin).text, "end",
                                     point_text(span.end).text, "reason", column_text(rows, 2)));
    }
    return list;
}

json_t *ledger_report_job(Ledger *ledger, int64_t job, Page findings) {
    sqlite3_stmt *row = SELECT_ONE(ledger, SELECT_JOBS("id = ?", "id"), INTEGER(job));
    if (!row) return NULL;
    json_t *report = row_object(ledger, row);
    row_set(ledger, report, "spec", ledger_job_spec(ledger, job));
    add_offsets(ledger, report, job);
    ledger_levels_report(ledger, job, report);
    row_set(ledger, report, "parked", findings.after ? json_array() : list_parked(ledger, job));
    add_findings(ledger, report, job, findings);
    return report;
}

json_t *ledger_report_factors(Ledger *ledger, int64_t job, Page page) {
    sqlite3_stmt *rows =
        job ? SELECT_ALL(ledger,
                         SELECT_FINDINGS "INDEXED BY findings_by_list "
                                         "WHERE id > ? AND list = '" LIST_FACTORS
                                         "' AND job = ? ORDER BY id",
                         INTEGER(page.after), INTEGER(job))
            : SELECT_ALL(ledger,
                         SELECT_FINDINGS "WHERE id > ? AND +list = '" LIST_FACTORS "' ORDER BY id",
                         INTEGER(page.after));
    return rows_page(ledger, "factors", rows, page);
}

json_t *ledger_report_smallest(Ledger *ledger, int64_t job, Page page) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT place AS \":\", entry AS \":json\", factors AS factor_count "
        "FROM offsets JOIN findings ON id = smallest WHERE offsets.job = ? AND place > ? "
        "ORDER BY place",
        INTEGER(job), INTEGER(page.after));
    return rows_page(ledger, LIST_SMALLEST, rows, page);
}

json_t *ledger_report_workers(Ledger *ledger, Page page) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT w.id, w.name, a.name AS volunteer, device, model, " SEEN_AT ", w.units_done, "
        "seconds, coalesce(w.quarantine, a.quarantine) AS quarantine, "
        "(SELECT json_group_object(search, work) FROM credits WHERE worker = w.id) "
        "  AS \"credit:json\", "
        "(SELECT count(*) FROM heartbeats WHERE worker = w.id) AS units_leased, "
        "(SELECT coalesce(max(rate), 0.0) FROM heartbeats WHERE worker = w.id) AS rate "
        "FROM workers AS w JOIN accounts AS a ON a.id = account WHERE w.id > ? ORDER BY w.id",
        INTEGER(page.after));
    return rows_page(ledger, "workers", rows, page);
}
