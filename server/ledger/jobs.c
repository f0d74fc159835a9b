// The table of jobs.
#include <math.h>

#include "common/number.h"
#include "server/ledger/query.h"

int64_t ledger_job_find(Ledger *ledger, const char *spec) {
    return SELECT_INTEGER(ledger, "SELECT id FROM jobs WHERE spec = ?", TEXT(spec));
}

int64_t ledger_job_add(Ledger *ledger, const Job *job, const char *spec, double work) {
    RUN(ledger,
        "INSERT INTO jobs (search, spec, title, work, offset_first, offset_count, added_at, "
        "frontier) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        TEXT(job->search->name), TEXT(spec), TEXT(job->title.text), REAL(work),
        INTEGER(job->window.first), INTEGER(job->window.count), INTEGER(ledger->now.wall),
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
                   "SELECT frontier, work_done, canary, units_done, units_rejected, "
                   "units_unchecked, ringers_found, finished_at IS NOT NULL, factor_count, "
                   "offsets_hit FROM jobs WHERE id = ?",
                   INTEGER(job));
    if (!row) return (JobTotals){0};
    JobTotals totals = {.frontier = column_point(ledger, row, 0),
                        .work_done = sqlite3_column_double(row, 1),
                        .units_done = sqlite3_column_int64(row, 3),
                        .units_rejected = sqlite3_column_int64(row, 4),
                        .units_unchecked = sqlite3_column_int64(row, 5),
                        .ringers_found = sqlite3_column_int64(row, 6),
                        .finished = sqlite3_column_int(row, 7),
                        .factor_count = sqlite3_column_int64(row, 8),
                        .offsets_hit = sqlite3_column_int64(row, 9)};
    const char *canary = column_text(row, 2);
    number_read_decimal(&canary, &totals.canary);
    return totals;
}

void ledger_job_update(Ledger *ledger, int64_t job, const JobTotals *totals) {
    RUN(ledger,
        "UPDATE jobs SET frontier = ?, work_done = ?, canary = ?, units_done = ?, "
        "units_rejected = ?, units_unchecked = ?, ringers_found = ?, factor_count = ?, "
        "offsets_hit = ?, "
        "finished_at = iif(?, coalesce(finished_at, ?), NULL) WHERE id = ?",
        POINT(totals->frontier), REAL(totals->work_done), TEXT(number_text(totals->canary).text),
        INTEGER(totals->units_done), INTEGER(totals->units_rejected),
        INTEGER(totals->units_unchecked), INTEGER(totals->ringers_found),
        INTEGER(totals->factor_count), INTEGER(totals->offsets_hit), INTEGER(totals->finished),
        INTEGER(ledger->now.wall), INTEGER(job));
}

double ledger_job_room(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row = SELECT_ONE(ledger, "SELECT work FROM rooms WHERE job = ?", INTEGER(job));
    return row ? sqlite3_column_double(row, 0) : HUGE_VAL;
}

void ledger_job_note_room(Ledger *ledger, int64_t job, double work, bool is_crowded) {
    if (is_crowded)
        RUN(ledger, "INSERT OR REPLACE INTO rooms VALUES (?, ?)", INTEGER(job), REAL(work));
    else
        RUN(ledger, "UPDATE rooms SET work = max(work, ?) WHERE job = ?", REAL(work), INTEGER(job));
}
