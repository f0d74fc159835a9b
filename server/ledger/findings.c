// The tables of findings, and of the offsets that they hit.
#include <stdlib.h>

#include "server/ledger/query.h"

int64_t ledger_finding_add(Ledger *ledger, int64_t job, const Finding *finding) {
    char *entry = wire_dump(finding->entry);
    if (!entry) query_fail_memory(ledger);
    int added = RUN(ledger,
                    "INSERT INTO findings (job, point, list, entry, ends_row, found_at) "
                    "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    INTEGER(job), POINT(finding->at), TEXT(finding->list), TEXT(entry),
                    INTEGER(finding->ends_row), INTEGER(ledger->now.wall));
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

bool ledger_first_factor(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings WHERE" IN_SPAN "AND +list = '" LIST_FACTORS
                       "' ORDER BY point",
                       SPAN_VALUES, at);
}

bool ledger_first_divisor(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings WHERE" IN_SPAN "AND +list IN ('" LIST_FACTORS
                       "', '" LIST_OTHER_FACTORS "') ORDER BY point",
                       SPAN_VALUES, at);
}

bool ledger_first_ending(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "SELECT point FROM findings INDEXED BY findings_that_end "
                       "WHERE ends_row AND" IN_SPAN "ORDER BY point",
                       SPAN_VALUES, at);
}

bool ledger_take_conclusion(Ledger *ledger, int64_t job, Span span, Point *at) {
    return first_point(ledger,
                       "DELETE FROM findings WHERE id = (SELECT id FROM findings WHERE" IN_SPAN
                       "AND +list NOT IN ('" LIST_FACTORS "', '" LIST_OTHER_FACTORS "')) "
                       "RETURNING point",
                       SPAN_VALUES, at);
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
