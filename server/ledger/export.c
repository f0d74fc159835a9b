// Everything that an audit needs, as a stream of JSON records in a fixed order.
#include "server/ledger/blobs.h"
#include "server/ledger/objects.h"

// Takes over `record`.
static void emit(Ledger *ledger, RecordSink sink, json_t *record) {
    Error error;
    if (!record) query_fail_memory(ledger);
    if (!ledger->failure.kind && !sink.take(sink.context, record, &error))
        ledger_fail(ledger, &error);
    json_decref(record);
}

// A ringer that is a divisor has no tag of its own, and is not counted.
static json_int_t count_ringers(const HitList *ringers, Span span) {
    json_int_t count = 0;
    for (const Hit *ringer = ringers->items; ringer < ringers->items + ringers->count; ringer++)
        count += span_holds(span, ringer->at) && ringer->value % TAG_SLOTS;
    return count;
}

static void add_result(Ledger *ledger, json_t *record, Span span, int64_t lease,
                       bool with_ringers) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        "SELECT tag_width, tags, hits, ringers, canary, a.name, s.model, driver, build FROM leases "
        "JOIN workers ON workers.id = worker JOIN accounts AS a ON a.id = account "
        "JOIN setups AS s ON s.id = setup WHERE leases.id = ?",
        INTEGER(lease));
    if (!row) return;
    const Span all = {{0, 0}, {UINT64_MAX, 0}};
    Tags tags = {.width = (unsigned)sqlite3_column_int(row, 0)};
    HitList hits = {0}, ringers = {0};
    column_tags(ledger, row, 1, &tags);
    column_hits(ledger, row, 2, all, &hits);
    column_hits(ledger, row, 3, all, &ringers);
    json_t *result = json_pack(
        "{s:s, s:o, s:o, s:o*, s:s, s:s, s:s, s:s}", "canary", column_text(row, 4), "tags",
        wire_from_tags(&tags), "hits", wire_from_hits(&hits), "ringers",
        with_ringers ? wire_from_hits(&ringers) : NULL, "volunteer", column_text(row, 5), "model",
        column_text(row, 6), "driver", column_text(row, 7), "build", column_text(row, 8));
    if (json_object_update_new(record, result) != 0) query_fail_memory(ledger);
    row_set(ledger, record, "ringer_count", json_integer(count_ringers(&ringers, span)));
    hits_clear(&hits);
    hits_clear(&ringers);
}

static void export_input(Ledger *ledger, const json_t *spec, RecordSink sink) {
    Hash hash;
    Error ignored;
    BlobPage page;
    if (!blob_hash_read(spec, "input", &hash, &ignored)) return;
    for (size_t number = 0; ledger_blob_page(ledger, &hash, number, &page); number++) {
        json_t *record = blob_page_write(page);
        if (json_object_set_new(record, "type", json_string("blob")) != 0)
            query_fail_memory(ledger);
        emit(ledger, sink, record);
    }
}

// The findings come with their columns if `search` is given, and has any.
static void export_findings(Ledger *ledger, int64_t job, const Search *search, RecordSink sink) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT point, list, entry, ends_row FROM findings WHERE job = ? ORDER BY point, entry",
        INTEGER(job));
    while (query_step(ledger, rows)) {
        Point at = column_point(ledger, rows, 0);
        const char *list = column_text(rows, 1);
        json_t *entry = column_json(ledger, rows, 2);
        json_t *columns =
            search && search->display.tabulate ? search->display.tabulate(at, list, entry) : NULL;
        emit(ledger, sink,
             json_pack("{s:s, s:s, s:s, s:o, s:b, s:o*}", "type", "finding", "at",
                       point_text(at).text, "list", list, "entry", entry, "ends_row",
                       sqlite3_column_int(rows, 3), "columns", columns));
    }
}

// Sends the results that a job relies on, from the one at hand, for as long as they begin before a
// point. So each comes once, before the first unit that may rest on it.
static bool export_results(Ledger *ledger, sqlite3_stmt *rows, Point before, bool for_audit,
                           RecordSink sink) {
    for (bool has_row = true; has_row; has_row = query_step(ledger, rows)) {
        if (!point_before(column_point(ledger, rows, 0), before)) return true;
        Span span = column_span(ledger, rows, 1);
        json_t *record =
            json_pack("{s:s, s:I, s:o, s:s, s:s}", "type", "result", "job",
                      sqlite3_column_int64(rows, 4), "spec", column_json(ledger, rows, 5), "begin",
                      point_text(span.begin).text, "end", point_text(span.end).text);
        add_result(ledger, record, span, sqlite3_column_int64(rows, 3), for_audit);
        emit(ledger, sink, record);
    }
    return false;
}

static void export_units(Ledger *ledger, int64_t job, bool for_audit, RecordSink sink) {
    sqlite3_stmt *results = SELECT_ALL(
        ledger,
        "SELECT r.start, l.start, reached, lease, l.job, iif(scan, (SELECT spec FROM scans WHERE "
        "id = "
        "scan), (SELECT spec FROM jobs WHERE id = l.job)) FROM reliances AS r "
        "CROSS JOIN leases AS l ON l.id = lease WHERE r.job = ? AND " COVERS " ORDER BY r.start",
        INTEGER(job));
    sqlite3_stmt *rows =
        SELECT_ALL(ledger,
                   "SELECT start, stop, state, iif(state = 'done', lease, 0), canary FROM units "
                   "WHERE job = ? ORDER BY start",
                   INTEGER(job));
    for (bool has_result = query_step(ledger, results); query_step(ledger, rows);) {
        Span span = column_span(ledger, rows, 0);
        has_result = has_result && export_results(ledger, results, span.end, for_audit, sink);
        json_t *record =
            json_pack("{s:s, s:s, s:s, s:s, s:s*}", "type", "unit", "begin",
                      point_text(span.begin).text, "end", point_text(span.end).text, "state",
                      column_text(rows, 2), "canary", sqlite3_column_text(rows, 4));
        add_result(ledger, record, span, sqlite3_column_int64(rows, 3), for_audit);
        emit(ledger, sink, record);
    }
}

// Returns what only `divvy status` shows of a job. An audit cannot check any of it.
static json_t *job_history(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT state, priority, added_at, finished_at, units_rejected, "
                   "units_unchecked, units_reopened, ringers_found, work_checked, "
                   "checks_waiting, work_reused, work_checked_by_link FROM jobs WHERE id = ?",
                   INTEGER(job));
    return row ? row_object(ledger, row) : NULL;
}

void ledger_export_jobs(Ledger *ledger, int64_t job, bool for_audit, RecordSink sink) {
    emit(ledger, sink, json_pack("{s:s, s:i}", "type", "divvy", "format", EXPORT_FORMAT));
    for (size_t i = 0; for_audit && i < INVARIANT_COUNT; i++)
        for (sqlite3_stmt *rows = SELECT_ALL(ledger, INVARIANTS[i], NO_VALUES);
             query_step(ledger, rows);)
            emit(ledger, sink,
                 json_pack("{s:s, s:s}", "type", "fault", "what", column_text(rows, 0)));

    sqlite3_stmt *jobs = SELECT_ALL(ledger,
                                    "SELECT id, spec, finished_at IS NOT NULL, canary, units_done, "
                                    "factor_count, search FROM jobs WHERE ? IN (0, id) ORDER BY id",
                                    INTEGER(job));
    json_int_t count = 0;
    for (; query_step(ledger, jobs); count++) {
        int64_t id = sqlite3_column_int64(jobs, 0);
        json_t *spec = column_json(ledger, jobs, 1);
        export_input(ledger, spec, sink);
        emit(ledger, sink,
             json_pack("{s:s, s:I, s:o, s:b, s:s, s:I, s:I, s:o}", "type", "job", "id",
                       (json_int_t)id, "spec", spec, "complete", sqlite3_column_int(jobs, 2),
                       "canary", column_text(jobs, 3), "units_done", sqlite3_column_int64(jobs, 4),
                       "factor_count", sqlite3_column_int64(jobs, 5), "history",
                       job_history(ledger, id)));
        Error ignored;
        export_findings(
            ledger, id,
            for_audit ? NULL : search_find(ledger->searches, column_text(jobs, 6), &ignored), sink);
        export_units(ledger, id, for_audit, sink);
    }
    emit(ledger, sink, json_pack("{s:s, s:I}", "type", "end", "jobs", count));
}

bool ledger_export(const char *path, SearchTable searches, bool for_audit, RecordSink sink,
                   Error *error) {
    Ledger *ledger = ledger_open(path, false, searches, error);
    if (!ledger) return false;
    ledger_begin(ledger, clock_now());
    ledger_export_jobs(ledger, 0, for_audit, sink);
    bool ok = ledger_end(ledger, error);
    ledger_close(ledger);
    return ok;
}

bool export_check_header(const json_t *record, Error *error) {
    int64_t format;
    return wire_id(record, "format", &format, error) &&
           (format <= EXPORT_FORMAT ||
            FAIL(error, ERROR_INPUT, "it comes from a newer divvy: upgrade"));
}

Job *export_open_job(SearchTable searches, const json_t *record, BlobDraft *input, Error *error) {
    Job *job = job_open(searches, json_object_get(record, "spec"), error);
    bool ok = job && (!job_lacks_input(job) ||
                      ((blob_draft_is_whole(input) ||
                        FAIL(error, ERROR_INPUT, "the input of job %lld is missing",
                             json_integer_value(json_object_get(record, "id")))) &&
                       job_load(job, &input->blob, error)));
    blob_clear(&input->blob);
    *input = (BlobDraft){0};
    return ok ? job : (job_close(job), NULL);
}
