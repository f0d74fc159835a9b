// Finding the accepted results that a job can rely on, and the table of those that it does rely on.
#include <stdlib.h>

#include "common/base/list.h"
#include "server/ledger/coverage.h"
#include "server/ledger/query.h"

#define FIRST_RUNS                                                                                 \
    "FROM leases INDEXED BY leases_standing WHERE " COVERS " AND job = ?1 AND scan = ?2 "

// Adds the results behind one row of coverage. Those are disjoint, so only one starts before the
// span.
static bool add_results(Ledger *ledger, const Job *job, Searched searched, Span span, bool is_own,
                        size_t most, DonorList *donors) {
    Job *scan = ledger_scan_open(ledger, searched.job, searched.scan);
    if (!scan || !job_serves(scan, job)) return job_close(scan), true;
    Span within = span_overlap(searched.span, job_convert(job, scan, span));
    sqlite3_stmt *rows = SELECT_ALL(ledger,
                                    "SELECT id, start, reached, canary " FIRST_RUNS
                                    "AND start >= (SELECT max(start) " FIRST_RUNS
                                    "AND start <= ?3) AND start < ?4 ORDER BY start",
                                    INTEGER(searched.job), INTEGER(searched.scan),
                                    POINT(within.begin), POINT(within.end));
    while (!span_is_empty(within) && donors->count <= most && query_step(ledger, rows)) {
        Donor donor = {.scan = scan,
                       .span = job_convert(scan, job, column_span(ledger, rows, 1)),
                       .canary = column_count(rows, 3),
                       .lease = sqlite3_column_int64(rows, 0),
                       .is_own = is_own};
        if (span_is_empty(donor.span)) continue;
        if (LIST_PUSH(donors, donor))
            job_share(scan);
        else
            query_fail_memory(ledger);
    }
    job_close(scan);
    return donors->count <= most;
}

bool ledger_donors_find(Ledger *ledger, const Job *job, int64_t id, Span span, DonorKinds kinds,
                        size_t most, DonorList *donors) {
    donors_clear(donors);
    SearchedList found = {0};
    // Where the lines of a series differ, they still have the same rows.
    bool fits = ledger_coverage_find(ledger, job->search->coverage->range(job),
                                     job->search->reuse->convert ? span_whole_rows(span) : span,
                                     most, &found);
    for (unsigned kind = DONORS_OWN; kind <= DONORS_FOREIGN; kind++)
        for (size_t i = 0; fits && kinds & kind && i < found.count; i++) {
            Searched searched = found.items[i];
            if (kind == DONORS_OWN ? searched.job == id && searched.scan : searched.job != id)
                fits = add_results(ledger, job, searched, span, kind == DONORS_OWN, most, donors);
        }
    free(found.items);
    return fits;
}

void donors_clear(DonorList *donors) {
    for (size_t i = 0; i < donors->count; i++) job_close(donors->items[i].scan);
    free(donors->items);
    *donors = (DonorList){0};
}

void ledger_reliance_add(Ledger *ledger, int64_t job, int64_t lease, Point start) {
    RUN(ledger, "INSERT OR IGNORE INTO reliances (lease, job, start) VALUES (?, ?, ?)",
        INTEGER(lease), INTEGER(job), POINT(start));
}

bool ledger_donor_is_weak(Ledger *ledger, int64_t lease) {
    return SELECT_INTEGER(ledger,
                          "SELECT 1 FROM weak_prefixes WHERE lease = ?1 AND job = "
                          "(SELECT job FROM leases WHERE id = ?1)",
                          INTEGER(lease));
}

void ledger_reliances_lose(Ledger *ledger, int64_t job, int64_t lease) {
    RUN(ledger, "DELETE FROM reliances WHERE lease = ? AND job = ?", INTEGER(lease), INTEGER(job));
    RUN(ledger, "UPDATE reliances SET is_lost = 1 WHERE lease = ?", INTEGER(lease));
}

bool ledger_reliance_take_lost(Ledger *ledger, int64_t *job, Searched *lost) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT r.job, l.job, scan, l.start, reached, lease FROM reliances "
                   "AS r INDEXED BY reliances_lost JOIN leases AS l ON l.id = lease "
                   "WHERE is_lost",
                   NO_VALUES);
    if (!row) return false;
    *job = sqlite3_column_int64(row, 0);
    *lost = (Searched){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                       column_span(ledger, row, 3)};
    int64_t lease = sqlite3_column_int64(row, 5);
    sqlite3_reset(row);
    return RUN(ledger, "DELETE FROM reliances WHERE lease = ? AND job = ?", INTEGER(lease),
               INTEGER(*job));
}
