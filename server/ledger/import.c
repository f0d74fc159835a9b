// Storing each kind of record of an export. Nothing is checked but its form: that is for the audit.
#include "server/ledger/import.h"

#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "server/ledger/coverage.h"
#include "server/ledger/query.h"

static bool take_header(Import *import, const json_t *record, Error *error) {
    import->has_begun = true;
    return export_check_header(record, error);
}

#define KEY(name) "json_extract(?2, '$." #name "')"

// A job that is complete was stored as finished at time 0, and any other with NULL.
static void store_history(Import *import, const json_t *history) {
    import->lacks_history |= !history;
    char *text = wire_dump(history);
    if (!text) return;
    // clang-format off
    RUN(import->ledger,
        "UPDATE jobs SET state = " KEY(state) ", priority = " KEY(priority) ", "
        "added_at = " KEY(added_at) ", units_rejected = " KEY(units_rejected) ", "
        "finished_at = finished_at + coalesce(" KEY(finished_at) ", 0), "
        "units_unchecked = " KEY(units_unchecked) ", units_reopened = " KEY(units_reopened) ", "
        "ringers_found = " KEY(ringers_found) ", work_checked = " KEY(work_checked) ", "
        "checks_waiting = " KEY(checks_waiting) ", work_reused = coalesce(" KEY(work_reused) ", 0) "
        ", work_checked_by_link = coalesce(" KEY(work_checked_by_link) ", 0) WHERE id = ?1",
        INTEGER(import->id), TEXT(text));
    // clang-format on
    free(text);
}

static void store_numbers(Import *import, NumberRange numbers) {
    RUN(import->ledger,
        "UPDATE jobs SET series = ?2, first_number = ?3, last_number = ?4, offsets_known = (SELECT "
        "count(DISTINCT number) FROM factors WHERE offset_count AND series = ?2 AND number BETWEEN "
        "?3 "
        "AND ?4) WHERE id = ?1",
        INTEGER(import->id), INTEGER(numbers.series), INDEX(numbers.first), INDEX(numbers.last));
}

static bool take_job(Import *import, const json_t *record, Error *error) {
    u128 canary;
    job_close(import->job);
    const Job *job = import->job = export_open_job(import->searches, record, &import->input, error);
    if (!job || !wire_id(record, "id", &import->id, error) ||
        !wire_decimal(record, "canary", &canary, error))
        return false;
    char *spec = wire_dump(job->spec);
    if (!spec) return FAIL_MEMORY(error);
    Window window = job->search->window ? job->search->window->of(job) : (Window){0, 0};
    RUN(import->ledger,
        "INSERT INTO jobs (id, search, spec, title, work, offset_first, offset_count, frontier, "
        "canary, units_done, factor_count, finished_at, added_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, iif(?, 0, NULL), 0)",
        INTEGER(import->id), TEXT(job->search->name), TEXT(spec), TEXT(job->title.text),
        REAL(job_work(job, job->line)), INTEGER(window.first), INTEGER(window.count),
        POINT(job->line.begin), TEXT(number_text(canary).text),
        INTEGER(json_integer_value(json_object_get(record, "units_done"))),
        INTEGER(json_integer_value(json_object_get(record, "factor_count"))),
        INTEGER(json_is_true(json_object_get(record, "complete"))));
    free(spec);
    if (job->search->coverage) store_numbers(import, job->search->coverage->range(job));
    store_history(import, json_object_get(record, "history"));
    return true;
}

static bool take_finding(Import *import, const json_t *record, Error *error) {
    Finding finding = {.entry = json_object_get(record, "entry"),
                       .ends_row = json_is_true(json_object_get(record, "ends_row"))};
    if (!wire_point(record, "at", &finding.at, error) ||
        !wire_string(record, "list", &finding.list, error))
        return false;
    if (!finding.entry) return FAIL(error, ERROR_INPUT, "\"entry\" is missing");
    int64_t id = ledger_finding_add(import->ledger, import->job, import->id, &finding, (Finder){0});
    const SearchWindow *window = import->job->search->window;
    if (id && window && window->of(import->job).count &&
        ledger_offset_hit(import->ledger, import->id, &finding, id))
        RUN(import->ledger, "UPDATE jobs SET offsets_hit = offsets_hit + 1 WHERE id = ?",
            INTEGER(import->id));
    return true;
}

static bool take_unit(Import *import, const json_t *record, Error *error) {
    Span span;
    const char *state;
    if (!wire_point(record, "begin", &span.begin, error) ||
        !wire_point(record, "end", &span.end, error) ||
        !wire_string(record, "state", &state, error))
        return false;
    span = span_overlap(span, import->job->line);
    if (span_is_empty(span)) return true;
    // The status of a job with a window says how far that has been searched.
    bool is_searched = !strcmp(state, "done") || !strcmp(state, "covered");
    if (is_searched && import->job->search->window)
        ledger_coverage_add(import->ledger, (Searched){import->id, 0, span});
    if (is_searched || !strcmp(state, "skipped"))
        RUN(import->ledger, "UPDATE jobs SET work_done = work_done + ? WHERE id = ?",
            REAL(job_work(import->job, span)), INTEGER(import->id));
    else if (!strcmp(state, "parked"))
        ledger_unit_set(import->ledger,
                        (Unit){.job = import->id, .span = span, .state = UNIT_PARKED});
    return true;
}

static bool take_record(Import *import, const json_t *record, Error *error) {
    const char *type;
    if (!wire_string(record, "type", &type, error)) return false;
    if (import->has_begun == !strcmp(type, "divvy") || import->has_ended)
        return FAIL(error, ERROR_INPUT, "this does not belong in an export of divvy's");
    if (!import->has_begun) return take_header(import, record, error);
    if (!strcmp(type, "blob")) return blob_draft_read(&import->input, record, error);
    if (!strcmp(type, "job")) return take_job(import, record, error);
    if (import->job && !strcmp(type, "finding")) return take_finding(import, record, error);
    if (import->job && !strcmp(type, "unit")) return take_unit(import, record, error);
    import->has_ended = !strcmp(type, "end");
    return true;
}

bool import_take(void *argument, const json_t *record, Error *error) {
    Import *import = argument;
    if (!take_record(import, record, error)) return false;
    if (!import->ledger->failure.kind) return true;
    if (sqlite3_errcode(import->ledger->database) == SQLITE_CONSTRAINT)
        return FAIL(error, ERROR_INPUT, "this record repeats another, or has a wrong value");
    *error = import->ledger->failure;
    return false;
}

void import_clear(Import *import) {
    job_close(import->job);
    blob_clear(&import->input.blob);
}
