// The tables of scans and of coverage. Coverage is kept in as few rows as the results allow, so
// that looking a number up does not depend on how many units it took.
#include "server/ledger/coverage.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "server/ledger/query.h"

int64_t ledger_scan_add(Ledger *ledger, const json_t *spec) {
    char *text = wire_dump(spec);
    if (!text) return query_fail_memory(ledger), 0;
    Key digest = key_digest(text);
    RUN(ledger, "INSERT OR IGNORE INTO scans (digest, spec) VALUES (?, ?)", TEXT(digest.text),
        TEXT(text));
    free(text);
    return SELECT_INTEGER(ledger, "SELECT id FROM scans WHERE digest = ?", TEXT(digest.text));
}

static Job *open_text(SearchTable searches, const char *text, bool is_part, Error *error) {
    if (!is_part) return job_open_text(searches, text, error);
    json_t *spec = wire_parse(text, strlen(text), error);
    const char *name;
    const Search *search = spec && wire_string(spec, "search", &name, error)
                               ? search_find(searches, name, error)
                               : NULL;
    Job *job = search && search->reuse && search->reuse->open_part
                   ? search->reuse->open_part(search, spec, error)
                   : NULL;
    json_decref(spec);
    return job;
}

// The cache goes by the spec's text, since an id is given again after a transaction is undone.
Job *ledger_spec_open(Ledger *ledger, int64_t key, const char *spec, Error *error) {
    struct OpenScan *slot = &ledger->scans[(uint64_t)key % OPEN_SCANS];
    if (slot->job && !strcmp(slot->spec, spec)) return job_share(slot->job);
    job_close(slot->job);
    free(slot->spec);
    slot->spec = strdup(spec);
    slot->job = slot->spec ? open_text(ledger->searches, spec, key > 0, error) : NO_MEMORY(error);
    return slot->job ? job_share(slot->job) : NULL;
}

Job *ledger_scan_open(Ledger *ledger, int64_t job, int64_t scan) {
    sqlite3_stmt *row =
        scan ? SELECT_ONE(ledger, "SELECT spec FROM scans WHERE id = ?", INTEGER(scan))
             : SELECT_ONE(ledger, "SELECT spec FROM jobs WHERE id = ?", INTEGER(job));
    Error error = {.message = "it holds a damaged spec"};
    Job *opened =
        ledger_spec_open(ledger, scan ? scan : -job, row ? column_text(row, 0) : "", &error);
    if (!opened) query_fail(ledger, error.message);
    return opened;
}

void scans_close(Ledger *ledger) {
    for (size_t i = 0; i < OPEN_SCANS; i++)
        job_close(ledger->scans[i].job), free(ledger->scans[i].spec);
}

unsigned span_class(Span span) {
    return u128_bits(span.end.row - span.begin.row);
}

static void put(Ledger *ledger, Searched searched) {
    if (span_is_empty(searched.span)) return;
    RUN(ledger,
        "INSERT INTO coverage SELECT series, ?3, ?4, id, ?2, ?5, first_number, last_number "
        "FROM jobs WHERE id = ?1",
        INTEGER(searched.job), INTEGER(searched.scan), INTEGER(span_class(searched.span)),
        POINT(searched.span.begin), POINT(searched.span.end));
}

// Removes the row that holds a point or ends at it, and widens `*span` to take it in.
static void take(Ledger *ledger, Searched searched, Point at, Span *span) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        "DELETE FROM coverage WHERE job = ?1 AND scan = ?2 AND stop >= ?3 AND start = (SELECT "
        "max(start) FROM coverage WHERE job = ?1 AND scan = ?2 AND start <= ?3) RETURNING start, "
        "stop",
        INTEGER(searched.job), INTEGER(searched.scan), POINT(at));
    if (!row) return;
    Span taken = column_span(ledger, row, 0);
    sqlite3_reset(row);
    *span = (Span){point_lesser(span->begin, taken.begin), point_greater(span->end, taken.end)};
}

void ledger_coverage_add(Ledger *ledger, Searched searched) {
    Searched joined = searched;
    take(ledger, searched, searched.span.begin, &joined.span);
    take(ledger, searched, searched.span.end, &joined.span);
    put(ledger, joined);
}

void ledger_coverage_remove(Ledger *ledger, Searched searched) {
    Span whole = searched.span;
    take(ledger, searched, searched.span.begin, &whole);
    put(ledger, (Searched){searched.job, searched.scan, {whole.begin, searched.span.begin}});
    put(ledger, (Searched){searched.job, searched.scan, {searched.span.end, whole.end}});
}

// A row of class c reaches over fewer than 2^c rows of the line, which bounds how early it can
// start.
bool ledger_coverage_find(Ledger *ledger, NumberRange numbers, Span span, size_t most,
                          SearchedList *found) {
    found->count = 0;
    for (int64_t class = 0;
         (class = SELECT_INTEGER(
              ledger, "SELECT min(class) + 1 FROM coverage WHERE series = ? AND class >= ?",
              INTEGER(numbers.series), INTEGER(class)));) {
        uint64_t reach = (uint64_t)u128_ones((unsigned)LESSER(class - 1, 64));
        Point earliest = {span.begin.row - LESSER(span.begin.row, reach), 0};
        sqlite3_stmt *rows = SELECT_ALL(
            ledger,
            "SELECT job, scan, start, stop FROM coverage WHERE series = ? AND class = ? AND "
            "start >= ? AND start < ? AND stop > ? AND first_number <= ? AND last_number >= ?",
            INTEGER(numbers.series), INTEGER(class - 1), POINT(earliest), POINT(span.end),
            POINT(span.begin), INDEX(numbers.last), INDEX(numbers.first));
        while (query_step(ledger, rows)) {
            if (found->count == most) return sqlite3_reset(rows), false;
            Searched searched = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                                 column_span(ledger, rows, 2)};
            if (!LIST_PUSH(found, searched)) query_fail_memory(ledger);
        }
    }
    return true;
}
