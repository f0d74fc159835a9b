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
        INTEGER(job), INTEGER(factor->place), INTEGER(id), POINT(factor->at));
}

Point ledger_row_end(Ledger *ledger, int64_t job, uint64_t row) {
    Span whole = span_of_row(row);
    sqlite3_stmt *first = SELECT_ONE(ledger,
                                     "SELECT point FROM findings INDEXED BY findings_that_end "
                                     "WHERE ends_row AND job = ? AND point >= ? AND point < ? "
                                     "ORDER BY point LIMIT 1",
                                     INTEGER(job), POINT(whole.begin), POINT(whole.end));
    return first ? point_next(column_point(ledger, first, 0)) : whole.end;
}

int ledger_factors_demote(Ledger *ledger, int64_t job, Span span) {
    return RUN(ledger,
               "UPDATE findings SET list = '" LIST_OTHER_FACTORS "' "
               "WHERE job = ? AND point >= ? AND point < ? AND +list = '" LIST_FACTORS "'",
               INTEGER(job), POINT(span.begin), POINT(span.end));
}
