// The spans that wait for a second run, and the prefixes that cannot stand without one.
#include "server/ledger/query.h"

void ledger_second_run_add(Ledger *ledger, int64_t first_run, Span span) {
    if (span_is_empty(span)) return;
    RUN(ledger,
        "INSERT INTO checks SELECT job, account + (coalesce(invite, 0) << 32), ?2, ?1, ?3 "
        "FROM leases JOIN workers ON workers.id = worker JOIN accounts ON accounts.id = account "
        "WHERE leases.id = ?1 AND withdrawn IS NULL",
        INTEGER(first_run), POINT(span.begin), POINT(span.end));
}

typedef enum { RUNS_OF_OTHER_LINKS, RUNS_DONE, RUNS_WITH_PENDING } CountedRuns;

// Shortens `*rest` to the first part of it that no second run covers, and returns false if there is
// none.
static bool find_gap(Ledger *ledger, int64_t first_run, CountedRuns counted, Span *rest) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "SELECT start, iif(held, stop, reached) FROM leases AS l WHERE repeats = ?1 "
        "AND (" STANDS " OR (held AND ?2)) "
        "AND iif(?3 AND " INVITE_OF("l.id") " = " INVITE_OF("?1") ", 0, 1) "
        "UNION ALL SELECT start, stop FROM checks WHERE lease = ?1 AND ?2 ORDER BY 1",
        INTEGER(first_run), INTEGER(counted == RUNS_WITH_PENDING),
        INTEGER(counted == RUNS_OF_OTHER_LINKS));
    // clang-format on
    while (query_step(ledger, rows)) {
        Span covered = column_span(ledger, rows, 0);
        if (point_before(rest->begin, covered.begin))
            rest->end = point_lesser(rest->end, covered.begin);
        else if (point_before(rest->begin, covered.end))
            rest->begin = covered.end;
    }
    return !span_is_empty(*rest);
}

void ledger_second_runs_cover(Ledger *ledger, int64_t first_run, Span span) {
    for (Span gap = span; find_gap(ledger, first_run, RUNS_WITH_PENDING, &gap);
         gap = (Span){gap.end, span.end})
        ledger_second_run_add(ledger, first_run, gap);
}

bool ledger_second_runs_confirm(Ledger *ledger, int64_t first_run, Span span) {
    return !find_gap(ledger, first_run, RUNS_DONE, &span);
}

bool ledger_second_runs_confirm_apart(Ledger *ledger, int64_t first_run, Span span) {
    return !find_gap(ledger, first_run, RUNS_OF_OTHER_LINKS, &span);
}

// The lease may be either run of a pair. The pair counts while the other run stands.
void ledger_second_runs_count_by_link(Ledger *ledger, int64_t lease, int sign) {
    // clang-format off
    double work = SELECT_REAL(ledger,
        "SELECT total(work) FROM leases AS l WHERE "
        "((id = ?1 AND (SELECT " STANDS " FROM leases WHERE id = l.repeats)) OR "
        " (repeats = ?1 AND " STANDS ")) AND " INVITE_OF("l.id") " = " INVITE_OF("l.repeats"),
        INTEGER(lease));
    // clang-format on
    if (work > 0)
        RUN(ledger,
            "UPDATE jobs SET work_checked_by_link = max(work_checked_by_link + ?, 0) "
            "WHERE id = (SELECT job FROM leases WHERE id = ?)",
            REAL(sign * work), INTEGER(lease));
}

// A checker gets no second run whose owner, as schema.sql defines that, is in this range.
typedef struct {
    Value first, last;
} Owners;

static Owners barred_owners(Checker checker) {
    const int64_t link = checker.invite << 32;
    return checker.invite && !checker.may_check_link
               ? (Owners){INTEGER(link), INTEGER(link + UINT32_MAX)}
               : (Owners){INTEGER(link + checker.account), INTEGER(link + checker.account)};
}

#define WAITING                                                                                    \
    "FROM jobs INDEXED BY jobs_waiting WHERE (state = 'active' OR is_relied_on) AND "              \
    "checks_waiting "
#define WAITING_FOR(comparison)                                                                    \
    "SELECT * FROM (SELECT id " WAITING "AND search IN (SELECT key FROM json_each(?1)) "           \
    "AND priority = ?2 AND check_owner " comparison " LIMIT ?5 / 2) "

static size_t list_jobs(Ledger *ledger, sqlite3_stmt *rows, int64_t jobs[OFFERED_JOBS]) {
    size_t count = 0;
    while (query_step(ledger, rows)) jobs[count++] = sqlite3_column_int64(rows, 0);
    return count;
}

// The jobs that wait only for runs of barred owners are never read, however many they are.
size_t ledger_second_run_jobs(Ledger *ledger, JobFilter filter, Checker checker,
                              int64_t least_priority, int64_t jobs[OFFERED_JOBS]) {
    const Value searches = TEXT(filter.searches);
    const Owners barred = barred_owners(checker);
    if (filter.job)
        return list_jobs(ledger,
                         SELECT_ALL(ledger, "SELECT id FROM jobs WHERE id = ?2 AND " PASSES_FILTER,
                                    searches, INTEGER(filter.job)),
                         jobs);
    size_t count = 0;
    for (int64_t priority = INT64_MAX; !count;) {
        sqlite3_stmt *row =
            SELECT_ONE(ledger,
                       "SELECT max((SELECT max(priority) " WAITING "AND search = key AND "
                       "priority < ?2 AND priority >= ?3)) FROM json_each(?1)",
                       searches, INTEGER(priority), INTEGER(least_priority));
        if (!row || sqlite3_column_type(row, 0) == SQLITE_NULL) break;
        priority = sqlite3_column_int64(row, 0);
        count = list_jobs(ledger,
                          SELECT_ALL(ledger, WAITING_FOR("< ?3") "UNION ALL " WAITING_FOR("> ?4"),
                                     searches, INTEGER(priority), barred.first, barred.last,
                                     INTEGER(OFFERED_JOBS)),
                          jobs);
    }
    return count;
}

// The other accounts are read as two ranges of the key, so that a lone volunteer's own rows are
// never read. A copy of the first run's state folder does not count as another worker, whatever its
// token.
#define OTHERS(comparison)                                                                         \
    "SELECT * FROM (SELECT c.start, c.stop, c.lease FROM checks AS c "                             \
    "JOIN leases ON leases.id = c.lease JOIN workers AS first ON first.id = leases.worker "        \
    "WHERE c.job = ?1 AND c.owner " comparison " "                                                 \
    "AND first.identity != (SELECT identity FROM workers WHERE id = ?2) LIMIT 1) "

bool ledger_second_run_first(Ledger *ledger, int64_t job, Checker checker, Unit *unit) {
    const Owners barred = barred_owners(checker);
    sqlite3_stmt *row = SELECT_ONE(ledger, OTHERS("> ?4") "UNION ALL " OTHERS("< ?3"), INTEGER(job),
                                   INTEGER(checker.worker), barred.first, barred.last);
    if (!row) return false;
    *unit = unit_of(job, column_span(ledger, row, 0), UNIT_DONE, sqlite3_column_int64(row, 2));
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

void ledger_weak_prefix_add(Ledger *ledger, int64_t job, int64_t lease) {
    RUN(ledger, "INSERT INTO weak_prefixes VALUES (?, ?)", INTEGER(job), INTEGER(lease));
}

void ledger_weak_prefix_remove(Ledger *ledger, int64_t job, int64_t lease) {
    RUN(ledger, "DELETE FROM weak_prefixes WHERE job = ? AND lease = ?", INTEGER(job),
        INTEGER(lease));
}

int64_t ledger_weak_prefix_first(Ledger *ledger, int64_t job) {
    return SELECT_INTEGER(ledger, "SELECT min(lease) FROM weak_prefixes WHERE job = ?",
                          INTEGER(job));
}
