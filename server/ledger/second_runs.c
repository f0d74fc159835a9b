// The spans that wait for a second run.
#include "server/ledger/query.h"

void ledger_second_run_add(Ledger *ledger, int64_t first_run, Span span) {
    if (span_is_empty(span)) return;
    RUN(ledger,
        "INSERT INTO checks SELECT job, account, ?2, ?3, ?1 FROM leases "
        "JOIN workers ON workers.id = worker WHERE leases.id = ?1 AND withdrawn IS NULL",
        INTEGER(first_run), POINT(span.begin), POINT(span.end));
}

// The other accounts are read as two ranges of the key, so that a lone volunteer's own rows are
// never read. A copy of the first run's state folder does not count as another worker, whatever its
// token.
#define OTHERS(comparison)                                                                         \
    "SELECT * FROM (SELECT c.start, c.stop, c.lease FROM checks AS c "                             \
    "JOIN leases ON leases.id = c.lease JOIN workers AS first ON first.id = leases.worker "        \
    "WHERE c.job = ?1 AND c.account " comparison " (SELECT account FROM workers WHERE id = ?2) "   \
    "AND first.identity != (SELECT identity FROM workers WHERE id = ?2) LIMIT 1) "

bool ledger_second_run_first(Ledger *ledger, int64_t job, int64_t worker, Unit *unit) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, OTHERS(">") "UNION ALL " OTHERS("<"), INTEGER(job), INTEGER(worker));
    if (!row) return false;
    *unit = (Unit){job, column_span(ledger, row, 0), UNIT_DONE, sqlite3_column_int64(row, 2)};
    sqlite3_reset(row);
    return true;
}

bool ledger_second_run_take(Ledger *ledger, int64_t first_run, Span span) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        "DELETE FROM checks WHERE lease = ? AND start <= ? AND stop >= ? RETURNING start, stop",
        INTEGER(first_run), POINT(span.begin), POINT(span.end));
    if (!row) return false;
    Span whole = column_span(ledger, row, 0);
    sqlite3_reset(row);
    ledger_second_run_add(ledger, first_run, (Span){whole.begin, span.begin});
    ledger_second_run_add(ledger, first_run, (Span){span.end, whole.end});
    return true;
}

double ledger_second_runs_drop(Ledger *ledger, int64_t first_run) {
    RUN(ledger, "DELETE FROM checks WHERE lease = ?", INTEGER(first_run));
    return SELECT_REAL(ledger, "SELECT total(work) FROM leases WHERE repeats = ? AND " STANDS,
                       INTEGER(first_run));
}
