// The queries behind the dashboard's list of workers and its troubles, and the standing of a
// worker.
#include "server/ledger/objects.h"
#include "server/ledger/views.h"

// clang-format off

// A worker that let a lease expire is shown as silent for an hour, and after that as away.
#define IS_SILENT(now)                                                                             \
    "(w.id IN silent_workers OR (lost_at > " now " - 3600 AND held IS NULL))"

// This is the standing of a worker `w`, given its account `a` and its row in `busy`. A worker that
// waits for work asks at least once a minute, and `seen_at` may be a minute behind.
#define WORKER_STANDING(now)                                                                       \
    "CASE WHEN a.id != 1 AND token_hash IS NULL THEN 'revoked' "                                   \
    "  WHEN coalesce(w.quarantine, a.quarantine) NOT NULL THEN 'quarantined' "                     \
    "  WHEN " IS_SILENT(now) " THEN 'silent' "                                                     \
    "  WHEN held THEN 'working' WHEN seen_at > " now " - 300 THEN 'idle' ELSE 'away' END"
#define WORKERS_IN_FULL                                                                            \
    "workers AS w JOIN accounts AS a ON a.id = w.account LEFT JOIN busy ON worker = w.id "

// clang-format on

_Static_assert(ACCOUNT_OPERATOR == 1, "the queries here spell it out");

json_t *ledger_view_standings(Ledger *ledger) {
    // clang-format off
    return rows_first(ledger, SELECT_ALL(ledger,
        "WITH " BUSY_WORKERS ", everyone AS MATERIALIZED "
        "  (SELECT " WORKER_STANDING("?1") " AS standing FROM " WORKERS_IN_FULL ") "
        "SELECT count(*) FILTER (WHERE standing = 'working') AS working, "
        "count(*) FILTER (WHERE standing = 'idle') AS idle, "
        "count(*) FILTER (WHERE standing = 'silent') AS silent, "
        "count(*) FILTER (WHERE standing = 'away') AS away, "
        "count(*) FILTER (WHERE standing = 'quarantined') AS quarantined, "
        "count(*) FILTER (WHERE standing = 'revoked') AS revoked FROM everyone",
        INTEGER(ledger->now.wall)));
    // clang-format on
}

// Trouble comes first, and a revocation counts as that for a day. Then come the fastest of those at
// work, and the rest by their last contact.
json_t *ledger_view_workers(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "WITH " BUSY_WORKERS ", everyone AS MATERIALIZED (SELECT w.id, job, rate, revoked_at, "
        "  iif(held, NULL, -seen_at) AS absence, " WORKER_STANDING("?4") " AS standing "
        "  FROM " WORKERS_IN_FULL "WHERE ?5 IN (0, a.id) "
        "  AND (NOT ?6 OR coalesce(w.quarantine, a.quarantine) NOT NULL OR " IS_SILENT("?4") ") "
        "  AND (?3 = '' OR instr(folded(w.name) || ' ' || name_key || ' ' || lower(model) || ' ' || "
        "    standing, folded(?3)))), "
        "chosen AS (SELECT * FROM everyone WHERE NOT (?6 AND standing = 'revoked')), "
        "page AS (SELECT *, CASE standing WHEN 'quarantined' THEN 0 WHEN 'silent' THEN 1 "
        "  WHEN 'revoked' THEN iif(revoked_at > ?4 - 86400, 2, 4) ELSE 3 END AS urgency "
        "  FROM chosen ORDER BY urgency, absence, rate DESC, id LIMIT ?2 OFFSET ?1) "
        "SELECT (SELECT count(*) FROM chosen) AS \":\", w.id, w.name, a.name AS volunteer, device, "
        "model, standing, coalesce(w.quarantine, a.quarantine) AS quarantine, failure, "
        "coalesce(rate, 0.0) AS rate, (SELECT search FROM jobs WHERE id = job) AS search, "
        "w.units_done, " DATE(seen_at) ", strftime('%Y-%m-%dT%H:%M:%SZ', CASE standing "
        "  WHEN 'revoked' THEN a.revoked_at WHEN 'silent' THEN seen_at WHEN 'quarantined' "
        "  THEN iif(w.quarantine IS NULL, a.quarantined_at, w.quarantined_at) END, 'unixepoch') AS since "
        "FROM page CROSS JOIN workers AS w USING (id) JOIN accounts AS a ON a.id = account "
        "ORDER BY urgency, absence, page.rate DESC, w.id",
        INTEGER(filter->skip), INTEGER(filter->limit), TEXT(filter->match), INTEGER(ledger->now.wall),
        INTEGER(filter->account), INTEGER(filter->only_trouble));
    // clang-format on
    return rows_counted_page(ledger, "workers", rows, filter->skip);
}

json_t *ledger_view_parked(Ledger *ledger, int64_t limit) {
    // clang-format off
    return rows_list(ledger, SELECT_ALL(ledger,
        "SELECT p.job, title, spans, reason, " DATE(judged_at) " FROM "
        "(SELECT job, count(*) AS spans, min(start) AS first FROM units INDEXED BY units_parked "
        "  WHERE state = 'parked' GROUP BY job) AS p JOIN jobs ON jobs.id = p.job "
        "LEFT JOIN leases ON leases.id = (SELECT max(id) FROM leases INDEXED BY leases_failed "
        "  WHERE failed AND job = p.job AND stop > first AND start <= first) "
        "WHERE state != 'cancelled' ORDER BY p.job", NO_VALUES), limit);
    // clang-format on
}

json_t *ledger_view_neglect(Ledger *ledger) {
    // clang-format off
    return rows_first(ledger, SELECT_ALL(ledger,
        "SELECT " DATE(asked_at) " FROM (SELECT max(asked_at) AS asked_at FROM askers) "
        "WHERE coalesce(asked_at, 0) < ? - 300 AND NOT EXISTS (SELECT 1 FROM heartbeats) "
        "AND EXISTS (SELECT 1 FROM jobs INDEXED BY jobs_open WHERE state = 'active' AND has_open)",
        INTEGER(ledger->now.wall)));
    // clang-format on
}
