// The queries behind the dashboard and the metrics. Many read a whole table, so they run on a
// mirror.
#include "server/ledger/views.h"

#include "common/base/version.h"
#include "server/ledger/credits.h"
#include "server/ledger/objects.h"

// clang-format off

// The jobs that are being worked on come first, be it only for a second run. Then come the other
// active ones, the paused ones, and the newest of the rest.
#define JOB_ORDER                                                                                  \
    "id != ?5, NOT (state = 'active' AND id IN (SELECT job FROM heartbeats)), "                                           \
    "iif(finished_at IS NULL AND state != 'cancelled', state = 'paused', 2), "                     \
    "iif(finished_at IS NULL AND state != 'cancelled', -priority, -coalesce(finished_at, 0)), id"

// This is the name of a job's number with the index ?8, if it has that one and is of the series ?7.
// A series of 0 stands for any whose numbers go by their exponents.
#define NUMBER_IN_JOB                                                                              \
    "iif(?6 AND iif(?7, series = ?7, series AND NOT offset_count) "                                \
    "  AND ?8 BETWEEN first_number AND last_number "                                               \
    "  AND (NOT list OR EXISTS (SELECT 1 FROM listed WHERE list = jobs.list AND number = ?8)), "   \
    "  job_number_name(spec, ?8), NULL)"

#define JOB_MATCHES                                                                                \
    "?4 IN (0, id) AND (?3 = '' OR id = ?5 OR " NUMBER_IN_JOB " NOT NULL OR "                      \
    "  instr(lower(search || ' ' || title || ' ' || iif(finished_at IS NULL, state, 'complete')), "\
    "    lower(?3)))"
#define JOB_VALUES(filter)                                                                         \
    INTEGER((filter)->skip), INTEGER((filter)->limit), TEXT((filter)->match),                      \
    INTEGER((filter)->job), INTEGER((filter)->exact_job), INTEGER((filter)->has_number),           \
    INTEGER((filter)->number.series), INDEX((filter)->number.first)

// Each way of choosing findings has a query of its own, so that it can use its own index.
#define SELECT_FINDINGS(which, order)                                                              \
    "SELECT id, job, (SELECT search FROM jobs WHERE id = job) AS search, point, list, "            \
    "entry AS \"entry:json\", " DATE(found_at) ", " FINDER " FROM findings WHERE id IN "           \
    "(SELECT id FROM findings " which " AND id <= ?4 AND (?3 = '' OR " HOLDS_TEXT " OR "           \
    "    (?6 NOT NULL AND " IS_OF_NUMBER ") OR (instr('probable primes', lower(?3)) AND "          \
    "    list GLOB '*primes' AND instr(replace(list, '_', ' '), lower(?3)))) "                     \
    "  AND list IN (SELECT value FROM json_each(?5)) "                                             \
    "  AND (NOT ?8 OR worker IN (SELECT id FROM workers WHERE account = ?8)) "                     \
    "  ORDER BY " order " LIMIT ?2 + 1 OFFSET ?1) ORDER BY " order
// LIKE ignores case without copying each of a million entries, as lower() would.
#define HOLDS_TEXT                                                                                 \
    "entry LIKE '%' || replace(replace(replace(?3, '!', '!!'), '%', '!%'), '_', '!_') || '%' "     \
    "ESCAPE '!'"
#define IS_OF_NUMBER "instr(entry, '\"' || ?6 || '\"') > 0"

// clang-format on

json_t *ledger_view_summary(Ledger *ledger) {
    // clang-format off
    json_t *summary = rows_first(ledger, SELECT_ALL(ledger,
        "SELECT '" DIVVY_VERSION "' AS version, coalesce(sum(factor_count), 0) AS factor_count, "
        "(SELECT count FROM distinct_factors) AS distinct_factor_count, "
        "coalesce(sum(units_done), 0) AS units_done, "
        "coalesce(sum(units_done + units_reopened), 0) AS results_accepted, "
        "coalesce(sum(units_rejected), 0) AS results_rejected, "
        "(SELECT count(*) FROM heartbeats) AS units_leased, "
        "(SELECT count(*) FROM units INDEXED BY units_parked WHERE state = 'parked') "
        "  AS units_parked, "
        "(SELECT count(*) - 1 FROM accounts) AS volunteers, "
        "(SELECT count(*) FROM accounts WHERE quarantine NOT NULL AND token_hash NOT NULL) "
        "  AS volunteers_quarantined, ? AS credit_search, "
        "(SELECT count(*) FROM unannounced) AS factors_unannounced, "
        "json_object('active', count(*) FILTER (WHERE finished_at IS NULL AND state = 'active'), "
        "  'paused', count(*) FILTER (WHERE finished_at IS NULL AND state = 'paused'), "
        "  'cancelled', count(*) FILTER (WHERE finished_at IS NULL AND state = 'cancelled'), "
        "  'complete', count(finished_at)) AS \"jobs:json\" "
        "FROM jobs", TEXT(ledger_credit_search(ledger).text)));
    row_set(ledger, summary, "workers", ledger_view_standings(ledger));
    row_set(ledger, summary, "searches", rows_list(ledger, SELECT_ALL(ledger,
        "WITH " BUSY_WORKERS "SELECT search, total(rate) AS rate, total(work_done) AS work_done, "
        "coalesce(sum(workers), 0) AS workers, total(rate * ghz_days_per_work) * 86400 AS ghz_days_a_day, "
        "total(work_done * ghz_days_per_work) AS ghz_days FROM jobs LEFT JOIN "
        "(SELECT job, total(rate) AS rate, count(*) AS workers FROM busy GROUP BY job) ON job = id "
        "GROUP BY search ORDER BY 4 DESC, sum(units_done) DESC, search", NO_VALUES), INT64_MAX));
    // clang-format on
    return summary;
}

json_t *ledger_view_jobs(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    return rows_counted_page(ledger, "jobs", SELECT_ALL(ledger,
        SELECT_JOBS_AFTER(
            "(SELECT count(*) FROM jobs WHERE " JOB_MATCHES ") AS \":\", ghz_days_per_work, "
            "(SELECT count(*) FROM heartbeats WHERE job = j.id AND repeats) AS checks_leased, "
            "iif(id = ?5, 'true', 'false') AS \"exact:json\", ",
            JOB_MATCHES " ORDER BY " JOB_ORDER " LIMIT ?2 OFFSET ?1", JOB_ORDER),
        JOB_VALUES(filter)), filter->skip);
    // clang-format on
}

json_t *ledger_view_number_names(Ledger *ledger, const RowFilter *filter) {
    // clang-format off
    return rows_list(ledger, SELECT_ALL(ledger,
        "SELECT DISTINCT " NUMBER_IN_JOB " AS number FROM jobs WHERE number NOT NULL ORDER BY id",
        JOB_VALUES(filter)), filter->limit);
    // clang-format on
}

// clang-format off
static const char *findings_query(const RowFilter *filter) {
    if (filter->finding) return SELECT_FINDINGS("NOT INDEXED WHERE id = ?4 AND ?7 IN (0, job)", "id");
    if (filter->job)
        return SELECT_FINDINGS("INDEXED BY findings_by_list WHERE job = ?7", "id DESC");
    if (filter->account)
        return SELECT_FINDINGS("INDEXED BY findings_by_worker WHERE NOT is_repeat "
                               "AND worker IN (SELECT id FROM workers WHERE account = ?8)", "id DESC");
    if (filter->has_short_lists)
        return SELECT_FINDINGS("INDEXED BY findings_by_list WHERE NOT is_repeat",
                               IS_OF_NUMBER " DESC, id DESC");
    if (filter->number_name)
        return SELECT_FINDINGS("NOT INDEXED WHERE NOT is_repeat", IS_OF_NUMBER " DESC, id DESC");
    return SELECT_FINDINGS("NOT INDEXED WHERE NOT is_repeat", "id DESC");
}
// clang-format on

json_t *ledger_view_findings(Ledger *ledger, const RowFilter *filter) {
    const int64_t newest = filter->finding ? filter->finding
                           : filter->upto  ? filter->upto
                                           : INT64_MAX;
    sqlite3_stmt *rows =
        SELECT_ALL(ledger, findings_query(filter), INTEGER(filter->skip), INTEGER(filter->limit),
                   TEXT(filter->match), INTEGER(newest), TEXT(filter->lists),
                   TEXT(filter->number_name), INTEGER(filter->job), INTEGER(filter->account));
    json_t *items = rows_list(ledger, rows, filter->limit);
    bool has_more = (int64_t)json_array_size(items) == filter->limit && query_step(ledger, rows);
    return json_pack("{s:o, s:o}", "findings", items, "next",
                     has_more ? json_integer(filter->skip + filter->limit) : json_null());
}

int64_t ledger_view_list_length(Ledger *ledger, int64_t job, const char *list) {
    return SELECT_INTEGER(ledger, "SELECT count(*) FROM findings WHERE list = ? AND job = ?",
                          TEXT(list), INTEGER(job));
}

// Stretches a search's time of work, which runs from its first lease to its last result.
static void note_times(Ledger *ledger, json_t *worked, const char *search, int64_t began,
                       int64_t ended) {
    const json_t *before = json_object_get(worked, search);
    if (before) {
        began = LESSER(began, json_integer_value(json_array_get(before, 0)));
        ended = GREATER(ended, json_integer_value(json_array_get(before, 1)));
    }
    row_set(ledger, worked, search, json_pack("[I, I]", (json_int_t)began, (json_int_t)ended));
}

json_t *ledger_view_history(Ledger *ledger, int64_t period_seconds, int64_t count) {
    int64_t begin = (ledger->now.wall / period_seconds - count + 1) * period_seconds;
    sqlite3_stmt *rows = SELECT_ALL(ledger,
                                    "SELECT search, (minute - ?1) / ?2, total(work), "
                                    "max(min(coalesce(began_at, minute)), ?1), "
                                    "max(coalesce(ended_at, minute + 60)) FROM history "
                                    "WHERE minute >= ?1 AND minute < ?1 + ?2 * ?3 GROUP BY 1, 2",
                                    INTEGER(begin), INTEGER(period_seconds), INTEGER(count));
    json_t *work = json_object(), *worked = json_object();
    while (query_step(ledger, rows)) {
        const char *search = column_text(rows, 0);
        note_times(ledger, worked, search, sqlite3_column_int64(rows, 3),
                   sqlite3_column_int64(rows, 4));
        if (!json_object_get(work, search)) {
            json_t *zeros = json_array();
            for (int64_t i = 0; i < count; i++) wire_append(&zeros, json_integer(0));
            row_set(ledger, work, search, zeros);
        }
        if (json_array_set_new(json_object_get(work, search), (size_t)sqlite3_column_int64(rows, 1),
                               json_real(sqlite3_column_double(rows, 2))) != 0)
            query_fail_memory(ledger);
    }
    return json_pack("{s:I, s:I, s:I, s:o, s:o}", "begin", (json_int_t)begin, "period_seconds",
                     (json_int_t)period_seconds, "periods", (json_int_t)count, "work", work,
                     "worked", worked);
}

// Each row is a span, its state and its level. Neighbours that have the same two are joined.
static void pass_on(Ledger *ledger, sqlite3_stmt *rows, CoverageSink sink) {
    Span joined = {0};
    CoverageState state = COVERAGE_COUNT;
    unsigned level = 0;
    while (query_step(ledger, rows)) {
        Span span = column_span(ledger, rows, 0);
        CoverageState next = (CoverageState)sqlite3_column_int(rows, 2);
        unsigned next_level = (unsigned)sqlite3_column_int(rows, 3);
        if (next == state && next_level == level && point_equal(joined.end, span.begin)) {
            joined.end = span.end;
            continue;
        }
        if (state != COVERAGE_COUNT) sink.take(sink.context, state, joined, level);
        joined = span, state = next, level = next_level;
    }
    if (state != COVERAGE_COUNT) sink.take(sink.context, state, joined, level);
}

void ledger_view_coverage(Ledger *ledger, int64_t job, CoverageSink sink) {
    bool has_runs_by_link = SELECT_INTEGER(
        ledger, "SELECT work_checked_by_link > 0 FROM jobs WHERE id = ?", INTEGER(job));
    // clang-format off
    pass_on(ledger, SELECT_ALL(ledger,
        "SELECT start, stop, CASE state WHEN 'leased' THEN ?2 WHEN 'parked' THEN ?3 ELSE ?4 END, "
        "level "
        "FROM units INDEXED BY units_pending "
        "WHERE state IN ('open', 'leased', 'parked') AND job = ?1 ORDER BY start",
        INTEGER(job), INTEGER(COVERAGE_LEASED), INTEGER(COVERAGE_PARKED), INTEGER(COVERAGE_OPEN)), sink);
    pass_on(ledger, SELECT_ALL(ledger,
        "SELECT start, stop, ?2 FROM heartbeats AS h CROSS JOIN leases AS l ON l.id = lease "
        "WHERE h.job = ?1 AND h.repeats AND held", INTEGER(job), INTEGER(COVERAGE_LEASED)), sink);
    if (ledger_job_totals(ledger, job).work_checked <= 0) return;
    pass_on(ledger, SELECT_ALL(ledger,
        "SELECT start, reached, ?2, 0 FROM leases AS l INDEXED BY leases_repeating "
        "WHERE repeats IS NOT NULL AND job = ?1 AND " STANDS
        " AND (SELECT " STANDS " FROM leases WHERE id = l.repeats) "
        "AND iif(?3 AND " INVITE_OF("l.id") " = " INVITE_OF("l.repeats") ", 0, 1)",
        INTEGER(job), INTEGER(COVERAGE_CHECKED), INTEGER(has_runs_by_link)), sink);
    // clang-format on
}
