// The table of factors, which has each prime factor of a number once, whichever jobs list it.
#include <inttypes.h>
#include <string.h>

#include "server/ledger/numbers.h"
#include "server/ledger/objects.h"

EnteredFactor ledger_factor_enter(Ledger *ledger, const Job *job, const Finding *finding,
                                  Finder finder) {
    const SearchCoverage *coverage = job->search->coverage;
    const char *factor = json_string_value(json_object_get(finding->entry, "factor"));
    EnteredFactor entered = {0, finder, !strcmp(finding->list, LIST_KNOWN_FACTORS)};
    if (!coverage || !factor || entered.is_repeat || json_object_get(finding->entry, "composite"))
        return entered;
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "INSERT INTO factors (series, number, factor, worker, found_at) "
                   "VALUES (?, ?, ?, nullif(?, 0), ?) ON CONFLICT DO UPDATE SET "
                   "worker = iif(found_at IS NULL, excluded.worker, worker), "
                   "found_at = coalesce(found_at, excluded.found_at) "
                   "RETURNING id, worker, found_at, listed OR is_imported",
                   INTEGER(coverage->range(job).series), INDEX(coverage->index_of(job, finding)),
                   TEXT(factor), INTEGER(finder.worker), INTEGER(finder.found_at));
    if (!row) return entered;
    entered = (EnteredFactor){sqlite3_column_int64(row, 0),
                              {sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)},
                              sqlite3_column_int(row, 3)};
    sqlite3_reset(row);
    return entered;
}

void ledger_factor_import(Ledger *ledger, int64_t series, uint64_t index, const char *factor) {
    RUN(ledger,
        "INSERT OR IGNORE INTO factors (series, number, factor, is_imported) VALUES (?, ?, ?, 1)",
        INTEGER(series), INDEX(index), TEXT(factor));
}

json_t *ledger_factor_next(Ledger *ledger, NumberRange *numbers) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        "SELECT number, factor FROM factors WHERE series = ?1 AND number = (SELECT min(number) "
        "FROM "
        "factors WHERE series = ?1 AND number BETWEEN ?2 AND ?3) ORDER BY length(factor), factor",
        INTEGER(numbers->series), INDEX(numbers->first), INDEX(numbers->last));
    if (!row) return NULL;
    numbers->first = column_index(row, 0);
    json_t *factor = json_string(column_text(row, 1));
    sqlite3_reset(row);
    if (!factor) query_fail_memory(ledger);
    return factor;
}

// Where two searches have one factor, the earlier find stands. An imported factor has no time.
static bool insert_factor(json_t *list, json_t *entry) {
    const char *digits = json_string_value(json_object_get(entry, "factor"));
    const char *found_at = json_string_value(json_object_get(entry, "found_at"));
    size_t at = digits ? json_array_size(list) : 0;
    for (; at; at--) {
        const json_t *other = json_array_get(list, at - 1);
        const char *theirs = json_string_value(json_object_get(other, "factor"));
        const char *their_time = json_string_value(json_object_get(other, "found_at"));
        int order = (int)strlen(theirs) - (int)strlen(digits);
        if (!order) order = strcmp(theirs, digits);
        if (order < 0) break;
        if (order > 0) continue;
        bool is_earlier = found_at && (!their_time || strcmp(found_at, their_time) < 0);
        return !is_earlier || json_array_set(list, at - 1, entry) == 0;
    }
    return json_array_insert(list, at, entry) == 0;
}

void ledger_factors_add(Ledger *ledger, NumberRange number, json_t *list) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "SELECT factor, a.name AS volunteer, w.name AS worker, " DATE(found_at) ", "
        "iif(is_imported, 'true', 'false') AS \"imported:json\" FROM factors "
        "LEFT JOIN workers AS w ON w.id = worker LEFT JOIN accounts AS a ON a.id = account "
        "WHERE series = ? AND number = ? ORDER BY length(factor), factor",
        INTEGER(number.series), INDEX(number.first));
    // clang-format on
    while (query_step(ledger, rows)) {
        json_t *entry = row_object(ledger, rows);
        if (!insert_factor(list, entry)) query_fail_memory(ledger);
        json_decref(entry);
    }
}

// Any search leaves over 1% of a window without a factor, so the first of those are never far in.
json_t *ledger_offsets_without_factor(Ledger *ledger, NumberRange numbers, Window window,
                                      size_t most) {
    sqlite3_stmt *rows =
        SELECT_ALL(ledger,
                   "SELECT DISTINCT number FROM factors WHERE series = ? AND number BETWEEN ? AND "
                   "? ORDER BY 1",
                   INTEGER(numbers.series), INDEX(numbers.first), INDEX(numbers.last));
    json_t *list = json_array();
    for (int64_t place = 0, next_hit = -1;
         place < window.count && list && json_array_size(list) < most; place++) {
        if (next_hit < place)
            next_hit = query_step(ledger, rows) ? (int64_t)(column_index(rows, 0) - numbers.first)
                                                : INT64_MAX;
        if (next_hit > place) wire_append(&list, json_sprintf("%" PRId64, window.first + place));
    }
    return list;
}
