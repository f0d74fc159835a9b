// The tables of credit, and the rankings that are read from them. The triggers in schema.sql credit
// the finds.
#include "server/ledger/credits.h"

#include "server/ledger/objects.h"

// clang-format off

// The last week is today and the six days before it.
#define IN_WEEK(now) "day > " now " / 86400 - 7"

#define SUMS "total(work) AS work, total(ghz_days) AS ghz_days, coalesce(sum(finds), 0) AS finds"

// This defines `ranking`, with each account's credit in a search. The operator is ranked only once it
// has a worker.
#define RANKING(search, is_week, now)                                                              \
    "earned AS MATERIALIZED (SELECT account, " SUMS " FROM ("                                      \
    "  SELECT account, work, ghz_days, finds FROM credits JOIN workers ON id = worker "            \
    "  WHERE NOT " is_week " AND search = " search " UNION ALL "                                   \
    "  SELECT account, work, ghz_days, finds FROM recent_credits "                                 \
    "  WHERE " is_week " AND " IN_WEEK(now) " AND search = " search ") GROUP BY account), "        \
    "ranking AS MATERIALIZED (SELECT id, coalesce(work, 0.0) AS work, "                            \
    "  coalesce(ghz_days, 0.0) AS ghz_days, coalesce(finds, 0) AS finds, "                         \
    "  rank() OVER (ORDER BY coalesce(ghz_days, 0) DESC, coalesce(work, 0) DESC, "                 \
    "    coalesce(finds, 0) DESC, units_done DESC) AS rank "                                       \
    "  FROM accounts LEFT JOIN earned ON account = id "                                            \
    "  WHERE id != 1 OR EXISTS (SELECT 1 FROM workers WHERE account = 1)) "

#define ACCOUNT_STANDING                                                                           \
    "CASE WHEN id != 1 AND token_hash IS NULL THEN 'revoked' "                                     \
    "  WHEN quarantine NOT NULL THEN 'quarantined' ELSE 'good' END"

// clang-format on

void ledger_credit_change(Ledger *ledger, int64_t lease, int sign) {
    RUN(ledger,
        "INSERT INTO credit_changes SELECT worker, search, coalesce(judged_at, leased_at), "
        "?2 * l.work, ?2 * l.work * ghz_days_per_work, 0 "
        "FROM leases AS l JOIN jobs ON jobs.id = job WHERE l.id = ?1",
        INTEGER(lease), INTEGER(sign));
    RUN(ledger, "DELETE FROM recent_credits WHERE day <= ? / 86400 - 7", INTEGER(ledger->now.wall));
}

Text ledger_credit_search(Ledger *ledger) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger, "SELECT search FROM jobs ORDER BY ghz_days_per_work = 0, id LIMIT 1", NO_VALUES);
    return text_of("%s", row ? column_text(row, 0) : "");
}

// What was found is read back from the ledger, so a result that is sent again gets the same reply.
// A result that was not accepted is told only of its own device's findings.
json_t *ledger_report_result(Ledger *ledger, int64_t lease) {
    // clang-format off
    json_t *report = rows_first(ledger, SELECT_ALL(ledger,
        "SELECT job, title, jobs.search, coalesce(c.work, 0.0) AS work, "
        "coalesce(ghz_days, 0.0) AS ghz_days, coalesce(finds, 0) AS finds "
        "FROM leases AS l JOIN jobs ON jobs.id = job "
        "LEFT JOIN credits AS c ON c.worker = l.worker AND c.search = jobs.search WHERE l.id = ?",
        INTEGER(lease)));
    if (!report) return NULL;
    row_set(ledger, report, "found", rows_list(ledger, SELECT_ALL(ledger,
        "SELECT list, entry AS \"entry:json\", "
        "iif(f.worker IS l.worker AND NOT is_repeat AND found_at >= judged_at, 'true', 'false') "
        "  AS \"new:json\" "
        "FROM leases AS l CROSS JOIN findings AS f "
        "  ON f.job = l.job AND point >= start AND point < reached "
        "WHERE l.id = ? AND (list IN ('" LIST_FACTORS "', '" LIST_OTHER_FACTORS "') "
        "  OR list GLOB '*primes') AND (outcome = 'accepted' OR f.worker = l.worker) "
        "ORDER BY point",
        INTEGER(lease)), INT64_MAX));
    // clang-format on
    return report;
}

json_t *ledger_report_volunteers(Ledger *ledger, Page page) {
    Text search = ledger_credit_search(ledger);
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "WITH " RANKING("?3", "0", "?4") ", "
        "week AS MATERIALIZED (SELECT account AS id, total(iif(search = ?3, work, 0)) AS work, "
        "  total(ghz_days) AS ghz_days, sum(finds) AS finds FROM recent_credits "
        "  WHERE " IN_WEEK("?4") " GROUP BY account) "
        "SELECT id, name, iif(id != ?2 AND token_hash IS NULL, 'true', 'false') "
        "  AS \"revoked:json\", quarantine, most_leases, units_done, invite, rank, "
        "(SELECT count(*) FROM heartbeats WHERE account = a.id) AS units_leased, "
        "(SELECT count(*) FROM workers WHERE account = a.id) AS workers, "
        "(SELECT count(quarantine) FROM workers WHERE account = a.id) AS workers_quarantined, "
        "(SELECT json_group_object(search, work) FROM (SELECT search, total(work) AS work "
        "  FROM workers JOIN credits ON worker = workers.id WHERE account = a.id GROUP BY search)) "
        "  AS \"credit:json\", "
        "(SELECT json_object('ghz_days', total(ghz_days), 'finds', coalesce(sum(finds), 0)) "
        "  FROM workers JOIN credits ON worker = workers.id WHERE account = a.id) AS \":json\", "
        "coalesce(ranking.work, 0.0) AS work, coalesce(week.work, 0.0) AS week_work, "
        "coalesce(week.ghz_days, 0.0) AS week_ghz_days, coalesce(week.finds, 0) AS week_finds "
        "FROM accounts AS a LEFT JOIN ranking USING (id) LEFT JOIN week USING (id) "
        "WHERE id > ?1 ORDER BY id",
        INTEGER(page.after), INTEGER(ACCOUNT_OPERATOR), TEXT(search.text), INTEGER(ledger->now.wall));
    // clang-format on
    return rows_page(ledger, "volunteers", rows, page);
}

json_t *ledger_view_volunteers(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "WITH " RANKING("?4", "?5", "?6") ", "
        "page AS (SELECT id, count(*) OVER () AS total, name_key = folded(?3) AS is_exact, rank "
        "  FROM ranking JOIN accounts USING (id) "
        "  WHERE ?3 = '' OR instr(name_key || ' ' || " ACCOUNT_STANDING ", folded(?3)) "
        "  ORDER BY is_exact DESC, rank, id LIMIT ?2 OFFSET ?1) "
        "SELECT total AS \":\", id, page.rank, name, work, ghz_days, finds, "
        "coalesce(work / (SELECT total(work) FROM earned), 0.0) AS share, units_done, "
        "(SELECT count(*) FROM workers WHERE account = a.id) AS workers, "
        ACCOUNT_STANDING " AS standing, iif(is_exact, 'true', 'false') AS \"exact:json\" "
        "FROM page JOIN ranking USING (id) JOIN accounts AS a USING (id) "
        "ORDER BY is_exact DESC, page.rank, id",
        INTEGER(filter->skip), INTEGER(filter->limit), TEXT(filter->match), TEXT(filter->search),
        INTEGER(filter->is_week), INTEGER(ledger->now.wall));
    // clang-format on
    return rows_counted_page(ledger, "volunteers", rows, filter->skip);
}

static json_t *credit_in(Ledger *ledger, int64_t account, const char *search, bool is_week) {
    // clang-format off
    return rows_first(ledger, SELECT_ALL(ledger,
        "WITH " RANKING("?2", "?3", "?4") "SELECT rank, work, ghz_days, finds FROM ranking WHERE id = ?1",
        INTEGER(account), TEXT(search), INTEGER(is_week), INTEGER(ledger->now.wall)));
    // clang-format on
}

json_t *ledger_view_volunteer(Ledger *ledger, int64_t account) {
    // clang-format off
    json_t *view = rows_first(ledger, SELECT_ALL(ledger,
        "SELECT name, " ACCOUNT_STANDING " AS standing, units_done FROM accounts WHERE id = ?",
        INTEGER(account)));
    json_t *credits = rows_list(ledger, SELECT_ALL(ledger,
        "SELECT search FROM workers JOIN credits ON worker = id WHERE account = ? GROUP BY search "
        "ORDER BY total(ghz_days) DESC, search", INTEGER(account)), INT64_MAX), *row;
    // clang-format on
    size_t i;
    json_array_foreach (credits, i, row) {
        const char *search = json_string_value(json_object_get(row, "search"));
        row_set(ledger, row, "all", credit_in(ledger, account, search, false));
        row_set(ledger, row, "week", credit_in(ledger, account, search, true));
    }
    row_set(ledger, view, "credits", credits);
    return view;
}
