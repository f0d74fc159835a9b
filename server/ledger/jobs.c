// The table of jobs: their specs, their running totals, and the order in which they are served.
#include <math.h>

#include "common/math/number.h"
#include "server/ledger/query.h"

int64_t ledger_job_find(Ledger *ledger, const char *spec) {
    return SELECT_INTEGER(ledger, "SELECT id FROM jobs WHERE spec = ?", TEXT(spec));
}

int64_t ledger_job_add(Ledger *ledger, const Job *job, const char *spec, double work) {
    Window window = job->search->window ? job->search->window->of(job) : (Window){0, 0};
    RUN(ledger,
        "INSERT INTO jobs (search, spec, title, work, offset_first, offset_count, added_at, "
        "frontier) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        TEXT(job->search->name), TEXT(spec), TEXT(job->title.text), REAL(work),
        INTEGER(window.first), INTEGER(window.count), INTEGER(ledger->now.wall),
        POINT(job->line.begin));
    int64_t id = sqlite3_last_insert_rowid(ledger->database);
    ledger_unit_set(ledger, (Unit){id, job->line, UNIT_OPEN, 0});
    return id;
}

json_t *ledger_job_spec(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row = SELECT_ONE(ledger, "SELECT spec FROM jobs WHERE id = ?", INTEGER(job));
    return row ? column_json(ledger, row, 0) : NULL;
}

JobTotals ledger_job_totals(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT frontier, work_done, work_checked, canary, units_done, units_rejected, "
                   "units_unchecked, units_reopened, ringers_found, factor_count, offsets_hit, "
                   "finished_at IS NOT NULL FROM jobs WHERE id = ?",
                   INTEGER(job));
    if (!row) return (JobTotals){0};
    return (JobTotals){.frontier = column_point(ledger, row, 0),
                       .work_done = sqlite3_column_double(row, 1),
                       .work_checked = sqlite3_column_double(row, 2),
                       .canary = column_count(row, 3),
                       .units_done = sqlite3_column_int64(row, 4),
                       .units_rejected = sqlite3_column_int64(row, 5),
                       .units_unchecked = sqlite3_column_int64(row, 6),
                       .units_reopened = sqlite3_column_int64(row, 7),
                       .ringers_found = sqlite3_column_int64(row, 8),
                       .factor_count = sqlite3_column_int64(row, 9),
                       .offsets_hit = sqlite3_column_int64(row, 10),
                       .finished = sqlite3_column_int(row, 11)};
}

void ledger_job_update(Ledger *ledger, int64_t job, const JobTotals *totals) {
    RUN(ledger,
        "UPDATE jobs SET frontier = ?, work_done = max(?, 0), work_checked = max(?, 0), "
        "canary = ?, units_done = ?, units_rejected = ?, units_unchecked = ?, "
        "units_reopened = ?, ringers_found = ?, factor_count = ?, offsets_hit = ?, "
        "finished_at = iif(?, coalesce(finished_at, ?), NULL) WHERE id = ?",
        POINT(totals->frontier), REAL(totals->work_done), REAL(totals->work_checked),
        TEXT(number_text(totals->canary).text), INTEGER(totals->units_done),
        INTEGER(totals->units_rejected), INTEGER(totals->units_unchecked),
        INTEGER(totals->units_reopened), INTEGER(totals->ringers_found),
        INTEGER(totals->factor_count), INTEGER(totals->offsets_hit), INTEGER(totals->finished),
        INTEGER(ledger->now.wall), INTEGER(job));
}

bool ledger_job_control(Ledger *ledger, int64_t job, const char *state, const int64_t *priority) {
    return RUN(
        ledger,
        "UPDATE jobs SET state = coalesce(?, state), priority = iif(?, ?, priority) WHERE id = ?",
        TEXT(state), INTEGER(priority != NULL), INTEGER(priority ? *priority : 0), INTEGER(job));
}

#define PASSES_FILTER                                                                              \
    "state = 'active' AND ?2 IN (0, id) AND search IN (SELECT key FROM json_each(?1)) "
#define LIVE_JOBS                                                                                  \
    "FROM jobs INDEXED BY jobs_live WHERE (finished_at IS NULL OR checks_waiting) "                \
    "AND " PASSES_FILTER

bool ledger_job_next_live(Ledger *ledger, JobFilter filter, int64_t *job) {
    const Value *values = VALUES(TEXT(filter.searches), INTEGER(filter.job), INTEGER(*job));
    int64_t peer = query_integer(ledger,
                                 "SELECT id " LIVE_JOBS "AND id > ?3 AND priority = "
                                 "(SELECT priority FROM jobs WHERE id = ?3) ORDER BY id LIMIT 1",
                                 values);
    *job = peer ? peer
                : query_integer(ledger,
                                "SELECT id " LIVE_JOBS "AND priority < "
                                "coalesce((SELECT priority FROM jobs WHERE id = ?3), 1e99) "
                                "ORDER BY priority DESC, id LIMIT 1",
                                values);
    return *job;
}

// A complete job counts too, while a second run of it is out. Offline leases do not: a worker that
// waited for those would hold its machine for days.
bool ledger_jobs_are_leased(Ledger *ledger, JobFilter filter) {
    return SELECT_INTEGER(ledger,
                          "SELECT 1 FROM (SELECT DISTINCT job FROM heartbeats "
                          "WHERE lease NOT IN (SELECT lease FROM offline_leases)) "
                          "CROSS JOIN jobs ON id = job WHERE " PASSES_FILTER,
                          TEXT(filter.searches), INTEGER(filter.job));
}

double ledger_job_work_limit(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, "SELECT work FROM work_limits WHERE job = ?", INTEGER(job));
    return row ? sqlite3_column_double(row, 0) : HUGE_VAL;
}

void ledger_job_note_work_limit(Ledger *ledger, int64_t job, double work, bool is_crowded) {
    if (is_crowded)
        RUN(ledger, "INSERT OR REPLACE INTO work_limits VALUES (?, ?)", INTEGER(job), REAL(work));
    else
        RUN(ledger, "UPDATE work_limits SET work = max(work, ?) WHERE job = ?", REAL(work),
            INTEGER(job));
}
