// Results after they were judged: their credit, their withdrawal, and where they failed.
#include "server/ledger/credits.h"
#include "server/ledger/query.h"

#define SELECT_RUN                                                                                 \
    "SELECT job, account, worker, repeats, start, reached, canary, work, "                         \
    "(SELECT " STANDS " FROM leases WHERE id = l.repeats), l.id, exhaustive, scan "                \
    "FROM leases AS l JOIN workers ON workers.id = worker WHERE "

static bool read_run(Ledger *ledger, sqlite3_stmt *row, AcceptedResult *run) {
    if (!row) return false;
    *run = (AcceptedResult){.lease = sqlite3_column_int64(row, 9),
                            .job = sqlite3_column_int64(row, 0),
                            .account = sqlite3_column_int64(row, 1),
                            .worker = sqlite3_column_int64(row, 2),
                            .first_run = sqlite3_column_int64(row, 3),
                            .span = column_span(ledger, row, 4),
                            .canary = column_count(row, 6),
                            .work = sqlite3_column_double(row, 7),
                            .is_confirming = sqlite3_column_int(row, 8),
                            .is_exhaustive = sqlite3_column_int(row, 10),
                            .scan = sqlite3_column_int64(row, 11)};
    sqlite3_reset(row);
    return true;
}

bool ledger_run_find(Ledger *ledger, int64_t lease, AcceptedResult *run) {
    return read_run(ledger, SELECT_ONE(ledger, SELECT_RUN "l.id = ? AND " STANDS, INTEGER(lease)),
                    run);
}

bool ledger_run_doubted(Ledger *ledger, int64_t job, Span span, int64_t before,
                        AcceptedResult *run) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        SELECT_RUN "l.id = (SELECT max(id) FROM leases INDEXED BY leases_doubted "
                   "WHERE withdrawn = '" WITHDRAWN_IN_DOUBT "' AND job = ?1 AND stop > ?2 "
                   "AND reached > ?2 AND start < ?3 AND id < ?4)",
        INTEGER(job), POINT(span.begin), POINT(span.end), INTEGER(before));
    return read_run(ledger, row, run);
}

int64_t ledger_run_next(Ledger *ledger, const ResultFilter *filter, int64_t after, int64_t last) {
    return SELECT_INTEGER(
        ledger,
        "SELECT l.id FROM leases AS l CROSS JOIN workers ON workers.id = worker "
        "CROSS JOIN setups AS s ON s.id = setup WHERE l.id > ?1 AND l.id <= ?2 "
        "AND coalesce(outcome, 'accepted') = 'accepted' AND withdrawn IS NULL "
        "AND ?3 IN (0, job) AND ?4 IN (0, account) AND s.model = coalesce(?5, s.model) "
        "AND driver = coalesce(?6, driver) AND build = coalesce(?7, build) AND ?8 IN (0, worker) "
        "AND (?9 IS NULL OR ?9 = (SELECT search FROM jobs WHERE id = job)) ORDER BY l.id LIMIT 1",
        INTEGER(after), INTEGER(last), INTEGER(filter->job), INTEGER(filter->account),
        TEXT(filter->model), TEXT(filter->driver), TEXT(filter->build), INTEGER(filter->worker),
        TEXT(filter->search));
}

int64_t ledger_run_last(Ledger *ledger) {
    return SELECT_INTEGER(ledger, "SELECT max(id) FROM leases", NO_VALUES);
}

static void add_credit(Ledger *ledger, int64_t lease, int sign) {
    RUN(ledger,
        "UPDATE workers SET units_done = units_done + ?2, "
        "seconds = workers.seconds + ?2 * l.seconds "
        "FROM leases AS l WHERE l.id = ?1 AND workers.id = l.worker",
        INTEGER(lease), INTEGER(sign));
    RUN(ledger,
        "UPDATE accounts SET units_done = units_done + ?2 WHERE id = "
        "(SELECT account FROM leases JOIN workers ON workers.id = worker WHERE leases.id = ?1)",
        INTEGER(lease), INTEGER(sign));
    ledger_credit_change(ledger, lease, sign);
    ledger_second_runs_count_by_link(ledger, lease, sign);
}

void ledger_run_credit(Ledger *ledger, int64_t lease) {
    add_credit(ledger, lease, 1);
}

void ledger_run_void(Ledger *ledger, int64_t lease, const char *why) {
    ledger_lease_end(ledger, lease);
    RUN(ledger, "UPDATE leases SET withdrawn = ? WHERE id = ?", TEXT(why), INTEGER(lease));
}

void ledger_run_withdraw(Ledger *ledger, int64_t lease, const char *why) {
    ledger_run_void(ledger, lease, why);
    add_credit(ledger, lease, -1);
}

#define FAILURES                                                                                   \
    "FROM leases AS l INDEXED BY leases_failed JOIN workers ON workers.id = worker WHERE failed "  \
    "AND job = ?1 AND l.id > (SELECT forgiven FROM jobs WHERE id = ?1) AND stop > ?2 "

bool ledger_failed_twice(Ledger *ledger, int64_t job, int64_t worker, Point *at) {
    sqlite3_stmt *row = SELECT_ONE(ledger,
                                   "SELECT min(stop), count(*) " FAILURES "AND start <= ?2 AND "
                                   "(account, identity) = "
                                   "(SELECT account, identity FROM workers WHERE id = ?3)",
                                   INTEGER(job), POINT(*at), INTEGER(worker));
    if (!row || sqlite3_column_int(row, 1) < 2) return false;
    *at = column_point(ledger, row, 0);
    return true;
}

// Only each party's latest failure is counted.
int ledger_failures_in(Ledger *ledger, int64_t job, Span *span) {
    sqlite3_stmt *rows =
        SELECT_ALL(ledger,
                   "SELECT start, stop, max(l.id) " FAILURES
                   "AND start < ?3 GROUP BY account, iif(account = ?4, identity, '') "
                   "ORDER BY 3 DESC",
                   INTEGER(job), POINT(span->begin), POINT(span->end), INTEGER(ACCOUNT_OPERATOR));
    int parties = 0;
    while (query_step(ledger, rows)) {
        Span common = span_overlap(*span, column_span(ledger, rows, 0));
        if (!span_is_empty(common)) *span = common, parties++;
    }
    return parties;
}
