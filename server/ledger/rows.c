// A job's results by the row and by the finding, with who did the work and when.
#include "server/ledger/query.h"

// This is the start of the unit of job ?1 that holds the point ?2, or that point if no unit starts
// so early.
#define FIRST_START "coalesce((SELECT max(start) FROM units WHERE job = ?1 AND start <= ?2), ?2)"

// `u` is a unit of job ?1 that overlaps the span from ?2 to ?3.
#define OVERLAPS "u.job = ?1 AND u.start >= " FIRST_START " AND u.start < ?3 AND u.stop > ?2 "

// `l` is a result that the span rests on: that of a done unit, or one that the job relies on.
// Unless ?4, it also holds one of the row's findings.
#define BASIS                                                                                      \
    "FROM (SELECT lease FROM units AS u WHERE " OVERLAPS "AND u.state = 'done' UNION "             \
    "SELECT lease FROM reliances WHERE job = ?1 AND start < ?3 AND (SELECT reached FROM leases "   \
    "WHERE id = lease) > ?2) CROSS JOIN leases AS l ON l.id = lease "                              \
    "CROSS JOIN workers AS w ON w.id = l.worker CROSS JOIN setups AS s ON s.id = l.setup "         \
    "WHERE (?4 OR EXISTS (SELECT 1 FROM findings "                                                 \
    "WHERE job = ?1 AND point >= max(l.start, ?2) AND point < min(l.reached, ?3))) "

#define FINDINGS_IN_SPAN "FROM findings WHERE job = ?1 AND point >= ?2 AND point < ?3 "

static json_t *list_findings(Ledger *ledger, const Value *span) {
    json_t *list = json_array();
    sqlite3_stmt *rows = query_bind(
        ledger, "SELECT list, entry, ends_row " FINDINGS_IN_SPAN "ORDER BY point, entry", span);
    while (query_step(ledger, rows))
        wire_append(&list, json_pack("{s:s, s:o, s:b}", "list", column_text(rows, 0), "entry",
                                     column_json(ledger, rows, 1), "ends_row",
                                     sqlite3_column_int(rows, 2)));
    return list;
}

// A device is given by its kind: "gpu:3" as "gpu".
static json_t *list_setups(Ledger *ledger, const Value *basis) {
    json_t *list = json_array();
    sqlite3_stmt *rows =
        query_bind(ledger,
                   "SELECT DISTINCT substr(device, 1, instr(device || ':', ':') - 1), s.model, "
                   "build " BASIS "ORDER BY 1, 2, 3",
                   basis);
    while (query_step(ledger, rows))
        wire_append(&list, json_pack("{s:s, s:s, s:s}", "device", column_text(rows, 0), "model",
                                     column_text(rows, 1), "build", column_text(rows, 2)));
    return list;
}

json_t *ledger_report_row(Ledger *ledger, int64_t job, uint64_t row) {
    json_t *spec = ledger_job_spec(ledger, job);
    if (!spec) return NULL;
    const Span whole = span_of_row(row);
    const Value *span = VALUES(INTEGER(job), POINT(whole.begin), POINT(whole.end));
    bool is_settled = query_integer(
        ledger,
        "SELECT min(state IN ('done', 'skipped', 'covered')) FROM units AS u WHERE " OVERLAPS,
        span);
    const Value *basis =
        VALUES(INTEGER(job), POINT(whole.begin), POINT(whole.end), INTEGER(is_settled));
    json_int_t last_lease = query_integer(ledger, "SELECT max(l.id) " BASIS, basis);
    json_int_t done_at =
        is_settled && last_lease
            ? query_integer(ledger, "SELECT max(judged_at) " BASIS, basis)
            : query_integer(ledger, "SELECT max(found_at) " FINDINGS_IN_SPAN, span);
    json_t *report =
        json_pack("{s:o, s:b, s:o, s:o, s:I, s:I}", "spec", spec, "settled", is_settled, "findings",
                  list_findings(ledger, span), "setups", list_setups(ledger, basis), "last_lease",
                  last_lease, "done_at", done_at);
    if (!report) query_fail_memory(ledger);
    return report;
}

bool ledger_row_next_searched(Ledger *ledger, int64_t job, uint64_t *row) {
    sqlite3_stmt *first = SELECT_ONE(
        ledger,
        "SELECT at FROM (SELECT min(point) AS at FROM findings WHERE job = ?1 AND point >= ?2 "
        "UNION ALL SELECT (SELECT max(start, ?2) FROM units WHERE job = ?1 AND start "
        ">= " FIRST_START " AND stop > ?2 AND state IN ('done', 'covered') ORDER BY start LIMIT "
        "1)) WHERE at NOT NULL ORDER BY at",
        INTEGER(job), POINT(span_of_row(*row).begin));
    if (first) *row = column_point(ledger, first, 0).row;
    return first;
}

int64_t ledger_job_next_of(Ledger *ledger, const char *search, int64_t after) {
    return SELECT_INTEGER(ledger,
                          "SELECT id FROM jobs WHERE id > ? AND search = ? ORDER BY id LIMIT 1",
                          INTEGER(after), TEXT(search));
}

// Takes over the entry, and gives it as the columns of a table.
static json_t *columns_of(const Search *search, Point at, const char *list, json_t *entry) {
    if (json_is_null(entry)) return json_object();
    if (!search || !search->display.tabulate)
        return json_is_object(entry) ? entry : json_pack("{s:o}", "value", entry);
    json_t *columns = search->display.tabulate(at, list, entry);
    json_decref(entry);
    return columns;
}

void ledger_list_findings(Ledger *ledger, SearchTable searches, int64_t job, RecordSink sink) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT j.id, search, title, finished_at IS NOT NULL, f.list, coalesce(entry, 'null'), "
        "a.name, w.name, strftime('%Y-%m-%dT%H:%M:%SZ', found_at, 'unixepoch'), "
        "coalesce(point, frontier) FROM jobs AS j "
        "LEFT JOIN findings AS f ON f.job = j.id AND f.list != '" LIST_KNOWN_FACTORS "' "
        "LEFT JOIN workers AS w ON w.id = f.worker LEFT JOIN accounts AS a ON a.id = w.account "
        "WHERE ? IN (0, j.id) ORDER BY j.id, point, entry",
        INTEGER(job));
    while (query_step(ledger, rows)) {
        Error error;
        json_t *columns = columns_of(search_find(searches, column_text(rows, 1), &error),
                                     column_point(ledger, rows, 9), column_text(rows, 4),
                                     column_json(ledger, rows, 5));
        json_t *record =
            json_pack("{s:I, s:s, s:s, s:b, s:s, s:o, s:s, s:s, s:s}", "job",
                      sqlite3_column_int64(rows, 0), "search", column_text(rows, 1), "title",
                      column_text(rows, 2), "complete", sqlite3_column_int(rows, 3), "list",
                      column_text(rows, 4), "columns", columns, "volunteer", column_text(rows, 6),
                      "worker", column_text(rows, 7), "found_at", column_text(rows, 8));
        if (!(record ? sink.take(sink.context, record, &error) : FAIL_MEMORY(&error)))
            ledger_fail(ledger, &error);
        json_decref(record);
    }
}
