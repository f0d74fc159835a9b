// The tables of findings, and of the offsets that they hit.
#include <stdlib.h>

#include "common/base/list.h"
#include "server/ledger/numbers.h"
#include "server/ledger/query.h"

#define DIVISOR_LISTS "('" LIST_FACTORS "', '" LIST_OTHER_FACTORS "', '" LIST_KNOWN_FACTORS "')"

Finder ledger_lease_finder(Ledger *ledger, int64_t lease) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, "SELECT worker, judged_at FROM leases WHERE id = ?", INTEGER(lease));
    return row ? (Finder){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)} : (Finder){0};
}

int64_t ledger_finding_add(Ledger *ledger, const Job *job, int64_t id, const Finding *finding,
                           Finder finder) {
    if (!finder.found_at) finder.found_at = ledger->now.wall;
    EnteredFactor factor = ledger_factor_enter(ledger, job, finding, finder);
    char *entry = wire_dump(finding->entry);
    if (!entry) query_fail_memory(ledger);
    int added =
        RUN(ledger,
            "INSERT INTO findings (job, point, list, entry, ends_row, found_at, worker, factor, "
            "is_repeat) VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), ?) ON CONFLICT DO "
            "NOTHING",
            INTEGER(id), POINT(finding->at), TEXT(finding->list), TEXT(entry),
            INTEGER(finding->ends_row), INTEGER(factor.finder.found_at),
            INTEGER(factor.finder.worker), INTEGER(factor.id), INTEGER(factor.is_repeat));
    free(entry);
    return added ? sqlite3_last_insert_rowid(ledger->database) : 0;
}

bool ledger_offset_hit(Ledger *ledger, int64_t job, const Finding *factor, int64_t id) {
    return SELECT_INTEGER(
        ledger,
        "INSERT INTO offsets VALUES (?1, ?2, 1, ?3) "
        "ON CONFLICT DO UPDATE SET factors = factors + 1, smallest = "
        "iif(?4 < (SELECT point FROM findings WHERE id = smallest), ?3, smallest) "
        "RETURNING factors = 1",
        INTEGER(job), INTEGER((int64_t)factor->at.column), INTEGER(id), POINT(factor->at));
}

#define IN_SPAN " job = ? AND point >= ? AND point < ? "
#define SPAN_VALUES VALUES(INTEGER(job), POINT(span.begin), POINT(span.end))

static bool first_point(Ledger *ledger, const char *sql, const Value *values, Point *at) {
    sqlite3_stmt *row = query_first(ledger, sql, values);
    if (!row) return false;
    *at = column_point(ledger, row, 0);
    sqlite3_reset(row);
    return true;
}

bool ledger_offset_smallest(Ledger *ledger, int64_t job, u128 place, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM offsets JOIN findings ON id = smallest WHERE offsets.job "
                       "= ? AND place = ?",
                       VALUES(INTEGER(job), INTEGER((int64_t)place)), at);
}

void ledger_offset_forget(Ledger *ledger, int64_t job, Point at) {
    RUN(ledger, "DELETE FROM findings WHERE job = ? AND point = ?", INTEGER(job), POINT(at));
    RUN(ledger, "UPDATE offsets SET factors = factors - 1 WHERE job = ? AND place = ?",
        INTEGER(job), INTEGER((int64_t)at.column));
}

// Only the first finding that ends a row counts.
void ledger_tails(Ledger *ledger, int64_t job, Span span, SpanList *tails) {
    span = span_whole_rows(span);
    sqlite3_stmt *rows = query_bind(ledger,
                                    "SELECT point FROM findings INDEXED BY findings_that_end "
                                    "WHERE ends_row AND" IN_SPAN "ORDER BY point",
                                    SPAN_VALUES);
    for (tails->count = 0; query_step(ledger, rows);) {
        Point at = column_point(ledger, rows, 0);
        bool is_first = !tails->count || tails->items[tails->count - 1].begin.row != at.row;
        if (is_first && !LIST_PUSH(tails, ((Span){point_next(at), span_of_row(at.row).end})))
            query_fail_memory(ledger);
    }
}

bool ledger_first_factor(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings WHERE" IN_SPAN "AND +list = '" LIST_FACTORS
                       "' ORDER BY point",
                       SPAN_VALUES, at);
}

bool ledger_first_divisor(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings WHERE" IN_SPAN "AND +list IN " DIVISOR_LISTS
                       " ORDER BY point",
                       SPAN_VALUES, at);
}

bool ledger_first_ending(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings INDEXED BY findings_that_end "
                       "WHERE ends_row AND" IN_SPAN "ORDER BY point",
                       SPAN_VALUES, at);
}

bool ledger_first_conclusion(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings WHERE" IN_SPAN "AND +list NOT IN " DIVISOR_LISTS,
                       SPAN_VALUES, at);
}

void ledger_conclusion_remove(Ledger *ledger, int64_t job, Point at) {
    RUN(ledger, "DELETE FROM findings WHERE job = ? AND point = ? AND +list NOT IN " DIVISOR_LISTS,
        INTEGER(job), POINT(at));
}

Point ledger_row_end(Ledger *ledger, int64_t job, uint64_t row) {
    Point at;
    return ledger_first_ending(ledger, job, span_of_row(row), &at) ? point_next(at)
                                                                   : span_of_row(row).end;
}

int ledger_factors_demote(Ledger *ledger, int64_t job, Span span) {
    return query_run(ledger,
                     "UPDATE findings SET list = '" LIST_OTHER_FACTORS "' WHERE" IN_SPAN
                     "AND +list = '" LIST_FACTORS "'",
                     SPAN_VALUES);
}

int ledger_factors_promote(Ledger *ledger, int64_t job, Span span) {
    return query_run(ledger,
                     "UPDATE findings SET list = '" LIST_FACTORS "' WHERE" IN_SPAN
                     "AND +list = '" LIST_OTHER_FACTORS "' "
                     "AND json_extract(entry, '$.composite') IS NULL",
                     SPAN_VALUES);
}
