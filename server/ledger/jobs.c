// The table of jobs.
#include "common/number.h"
#include "server/ledger/query.h"

int64_t ledger_job_find(Ledger *ledger, const char *spec) {
    return SELECT_INTEGER(ledger, "SELECT id FROM jobs WHERE spec = ?", TEXT(spec));
}

int64_t ledger_job_add(Ledger *ledger, const char *search, const char *spec, const char *title,
                       Span line, double work) {
    RUN(ledger,
        "INSERT INTO jobs (search, spec, title, work, added_at, frontier) VALUES (?, ?, ?, ?, ?, "
        "?)",
        TEXT(search), TEXT(spec), TEXT(title), REAL(work), INTEGER(ledger->now.wall),
        POINT(line.begin));
    int64_t job = sqlite3_last_insert_rowid(ledger->database);
    ledger_unit_set(ledger, (Unit){job, line, UNIT_OPEN, 0});
    return job;
}

json_t *ledger_job_spec(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row = SELECT_ONE(ledger, "SELECT spec FROM jobs WHERE id = ?", INTEGER(job));
    return row ? column_json(ledger, row, 0) : NULL;
}

JobTotals ledger_job_totals(Ledger *ledger, int64_t job) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT frontier, work_done, canary, units_done, units_rejected, "
                   "units_unchecked, ringers_found, finished_at IS NOT NULL "
                   "FROM jobs WHERE id = ?",
                   INTEGER(job));
    if (!row) return (JobTotals){0};
    JobTotals totals = {.frontier = column_point(ledger, row, 0),
                        .work_done = sqlite3_column_double(row, 1),
                        .units_done = sqlite3_column_int64(row, 3),
                        .units_rejected = sqlite3_column_int64(row, 4),
                        .units_unchecked = sqlite3_column_int64(row, 5),
                        .ringers_found = sqlite3_column_int64(row, 6),
                        .finished = sqlite3_column_int(row, 7)};
    const char *canary = column_text(row, 2);
    number_read_decimal(&canary, &totals.canary);
    return totals;
}

void ledger_job_update(Ledger *ledger, int64_t job, const JobTotals *totals) {
    RUN(ledger,
        "UPDATE jobs SET frontier = ?, work_done = ?, canary = ?, units_done = ?, "
        "units_rejected = ?, units_unchecked = ?, ringers_found = ?, "
        "finished_at = iif(?, coalesce(finished_at, ?), NULL) WHERE id = ?",
        POINT(totals->frontier), REAL(totals->work_done), TEXT(number_text(totals->canary).text),
        INTEGER(totals->units_done), INTEGER(totals->units_rejected),
        INTEGER(totals->units_unchecked), INTEGER(totals->ringers_found), INTEGER(totals->finished),
        INTEGER(ledger->now.wall), INTEGER(job));
}
