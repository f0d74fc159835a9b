// Turning the rows of a query into JSON objects, for the ledger's own files. A column's name in the
// SQL is its key in the JSON.
#pragma once

#include "server/ledger/query.h"

#define DATE(column) "strftime('%Y-%m-%dT%H:%M:%SZ', " #column ", 'unixepoch') AS " #column

// These two columns name the finder of a row of `findings`.
#define FINDER                                                                                     \
    "(SELECT a.name FROM workers AS w JOIN accounts AS a ON a.id = account WHERE w.id = "          \
    "findings.worker) "                                                                            \
    "AS volunteer, (SELECT name FROM workers WHERE id = findings.worker) AS worker"

// This defines `busy`, in which a worker that holds two leases counts once.
#define BUSY_WORKERS                                                                               \
    "busy AS MATERIALIZED (SELECT worker, account, job, max(rate) AS rate, count(*) AS held "      \
    "  FROM heartbeats GROUP BY worker) "

// A second run by an account from the first run's own link does not count as a double check.
#define CHECKED "max(work_checked - work_checked_by_link, 0.0)"

// Work in hand counts toward progress, which reaches 1 only when the job is complete. A worker
// with two leases counts once toward the rate.
// clang-format off
#define SELECT_JOBS(which, order) SELECT_JOBS_AFTER("", which, order)
#define SELECT_JOBS_AFTER(columns, which, order)                                                            \
    "WITH chosen AS (SELECT id FROM jobs WHERE " which "), "                                       \
    "busy AS MATERIALIZED (SELECT id, total(rate) AS rate, total(work) AS in_hand, "               \
    "  coalesce(sum(held), 0) AS units_leased FROM chosen LEFT JOIN (SELECT job, "                 \
    "    max(rate) AS rate, total(iif(repeats, 0, work)) AS work, count(*) AS held FROM heartbeats "      \
    "    WHERE job IN chosen GROUP BY job, worker) ON job = id GROUP BY id) "                      \
    "SELECT " columns "id, search, title, "                                                        \
    "  iif(finished_at IS NULL, 'false', 'true') AS \"complete:json\", "                           \
    "  canary, "                                                                                   \
    "  iif(finished_at IS NULL, min((work_done + in_hand) / work, 0.9999), 1.0) AS progress, "     \
    "  work, work_done, work_reused, rate, "                                                        \
    "  iif(state = 'active', max(work - work_done - in_hand, 0) / nullif(rate, 0), NULL) "         \
    "    AS eta_seconds, "                                                                         \
    "  (SELECT coalesce(max(id), 0) FROM findings WHERE list = '" LIST_FACTORS "' AND job = j.id) "\
    "    AS last_factor_id, factor_count, "                                                        \
    "  state, priority, " CHECKED " AS work_checked, checks_waiting, units_reopened, "             \
    "  min(coalesce(" CHECKED " / nullif(work_done, 0), 0.0), 1.0) AS double_checked, "            \
    "  max(coalesce(1 - " CHECKED " / nullif(work_done, 0), 0.0), 0.0) AS unconfirmed, "           \
    "  work_checked_by_link AS work_checked_by_same_link, "                                        \
    "  (SELECT count(*) FROM units INDEXED BY units_parked WHERE state = 'parked' AND job = j.id) "\
    "    AS units_parked, "                                                                        \
    "  units_done, units_rejected, units_unchecked, ringers_found, "                               \
    "  units_leased, "                                                                             \
    DATE(added_at) ", " DATE(finished_at) " "                                                      \
    "FROM jobs AS j JOIN busy USING (id) ORDER BY " order
// clang-format on

// A column named "KEY:json" holds JSON text. One named ":json" is an object to merge in, and
// one named ":" is left out. A BLOB is a point.
json_t *row_object(Ledger *ledger, sqlite3_stmt *row);

// Takes over `value`, and fails the transaction if that or the object is NULL.
void row_set(Ledger *ledger, json_t *object, const char *key, json_t *value);

// These return the first row, and a list of at most `limit` rows.
json_t *rows_first(Ledger *ledger, sqlite3_stmt *rows);
json_t *rows_list(Ledger *ledger, sqlite3_stmt *rows, int64_t limit);

// Makes a page of rows, each of which begins with its id, with the "next" that leads on from it.
json_t *rows_page(Ledger *ledger, const char *key, sqlite3_stmt *rows, Page page);

// Makes a page of all the rows, which come after `skip` others. Each begins with the list's
// "total".
json_t *rows_counted_page(Ledger *ledger, const char *key, sqlite3_stmt *rows, int64_t skip);
