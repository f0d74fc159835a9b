// The table of jobs: their specs, their running totals, and the order in which they are served.
#include <math.h>

#include "common/math/number.h"
#include "server/ledger/numbers.h"
#include "server/ledger/query.h"

int64_t ledger_job_find(Ledger *ledger, const char *spec) {
    return SELECT_INTEGER(ledger, "SELECT id FROM jobs WHERE spec = ?", TEXT(spec));
}

int64_t ledger_job_add(Ledger *ledger, const Job *job, const char *spec, double work) {
    Window window = job->search->window ? job->search->window->of(job) : (Window){0, 0};
    NumberRange numbers =
        job->search->coverage ? job->search->coverage->range(job) : (NumberRange){0};
    RUN(ledger,
        "INSERT INTO jobs (search, spec, title, work, offset_first, offset_count, added_at, "
        "frontier, series, first_number, last_number, list, offsets_known) "
        "VALUES (?, ?, ?, ?, ?, ?6, ?, ?, ?9, ?10, ?11, ?, (SELECT count(DISTINCT number) FROM "
        "factors "
        "WHERE ?6 AND series = ?9 AND number BETWEEN ?10 AND ?11))",
        TEXT(job->search->name), TEXT(spec), TEXT(job->title.text), REAL(work),
        INTEGER(window.first), INTEGER(window.count), INTEGER(ledger->now.wall),
        POINT(job->line.begin), INTEGER(numbers.series), INDEX(numbers.first), INDEX(numbers.last),
        INTEGER(ledger_list_id(job)));
    int64_t id = sqlite3_last_insert_rowid(ledger->database);
    RUN(ledger, "UPDATE jobs SET ghz_days_per_work = ? WHERE id = ?",
        REAL(job_ghz_days_per_work(job)), INTEGER(id));
    ledger_unit_set(ledger, unit_of(id, job->line, UNIT_OPEN, 0));
    return id;
}

bool ledger_job_is_to_come(Ledger *ledger, int64_t job) {
    return SELECT_INTEGER(
        ledger, "SELECT finished_at IS NULL AND state != 'cancelled' FROM jobs WHERE id = ?",
        INTEGER(job));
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
                   "finished_at IS NOT NULL, work_reused FROM jobs WHERE id = ?",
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
                       .finished = sqlite3_column_int(row, 11),
                       .work_reused = sqlite3_column_double(row, 12)};
}

void ledger_job_update(Ledger *ledger, int64_t job, const JobTotals *totals) {
    RUN(ledger,
        "UPDATE jobs SET frontier = ?, work_done = max(?, 0), work_checked = max(?, 0), "
        "canary = ?, units_done = ?, units_rejected = ?, units_unchecked = ?, "
        "units_reopened = ?, ringers_found = ?, factor_count = ?, offsets_hit = ?, "
        "finished_at = iif(?, coalesce(finished_at, ?), NULL), work_reused = max(?, 0) WHERE id = "
        "?",
        POINT(totals->frontier), REAL(totals->work_done), REAL(totals->work_checked),
        TEXT(number_text(totals->canary).text), INTEGER(totals->units_done),
        INTEGER(totals->units_rejected), INTEGER(totals->units_unchecked),
        INTEGER(totals->units_reopened), INTEGER(totals->ringers_found),
        INTEGER(totals->factor_count), INTEGER(totals->offsets_hit), INTEGER(totals->finished),
        INTEGER(ledger->now.wall), REAL(totals->work_reused), INTEGER(job));
}

bool ledger_job_control(Ledger *ledger, int64_t job, const char *state, const int64_t *priority) {
    return RUN(
        ledger,
        "UPDATE jobs SET state = coalesce(?, state), priority = iif(?, ?, priority) WHERE id = ?",
        TEXT(state), INTEGER(priority != NULL), INTEGER(priority ? *priority : 0), INTEGER(job));
}

int64_t ledger_job_next_live(Ledger *ledger, const char *search, int64_t after) {
    return SELECT_INTEGER(ledger,
                          "SELECT id FROM jobs WHERE id > ? AND search = ? AND state = 'active' "
                          "AND (finished_at IS NULL OR checks_waiting) ORDER BY id LIMIT 1",
                          INTEGER(after), TEXT(search));
}

// Each search of the filter has its own range of the index, so the jobs of others cost nothing.
#define FIRST_OPEN(which)                                                                          \
    "SELECT id, priority FROM jobs WHERE id IN (SELECT (SELECT id FROM jobs INDEXED BY jobs_open " \
    "WHERE state = 'active' AND has_open AND search = key AND " which                              \
    " ORDER BY priority DESC, id LIMIT 1) FROM json_each(?1)) ORDER BY priority DESC, id LIMIT 1"

bool ledger_job_next_open(Ledger *ledger, JobFilter filter, RankedJob *job) {
    const Value searches = TEXT(filter.searches),
                priority = INTEGER(job->id ? job->priority : INT64_MAX);
    sqlite3_stmt *row = NULL;
    if (filter.job && !job->id)
        row = SELECT_ONE(
            ledger, "SELECT id, priority FROM jobs WHERE id = ?2 AND has_open AND " PASSES_FILTER,
            searches, INTEGER(filter.job));
    if (!filter.job && job->id)
        row = SELECT_ONE(ledger, FIRST_OPEN("priority = ?2 AND id > ?3"), searches, priority,
                         INTEGER(job->id));
    if (!filter.job && !row)
        row = SELECT_ONE(ledger, FIRST_OPEN("priority < ?2"), searches, priority);
    if (!row) return false;
    *job = (RankedJob){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    sqlite3_reset(row);
    return true;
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

double ledger_job_work_limit(Ledger *ledger, int64_t job, int64_t account) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, "SELECT work FROM work_limits WHERE job = ? AND account = ?",
                   INTEGER(job), INTEGER(account));
    return row ? sqlite3_column_double(row, 0) : HUGE_VAL;
}

void ledger_job_note_work_limit(Ledger *ledger, int64_t job, int64_t account, double work,
                                bool is_crowded) {
    RUN(ledger,
        is_crowded ? "INSERT OR REPLACE INTO work_limits VALUES (?1, ?2, ?3)"
                   : "UPDATE work_limits SET work = max(work, ?3) WHERE job = ?1 AND account = ?2",
        INTEGER(job), INTEGER(account), REAL(work));
}
