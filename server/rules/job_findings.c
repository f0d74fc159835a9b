// Storing a job's findings, and taking conclusions back. A finding may end its row. The part of the
// row after that finding is called its tail, and is not searched.
#include "server/rules/job_progress.h"

// Whatever was done in the tail stops counting, so that the job's canary and factors do not depend
// on how its units happened to be cut.
void progress_drop_tail(JobProgress *progress, Span tail) {
    Span rest = tail;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);)
        if (unit.state == UNIT_LEASED &&
            (!progress->leaves_tails_open || !point_before(unit.span.begin, tail.begin)) &&
            (!progress->leaves_tails_open || !point_before(tail.end, unit.span.end)))
            ledger_lease_end(progress->ledger, unit.lease);
    rest = tail;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        Span part = span_overlap(unit.span, tail);
        if (unit.state == UNIT_DONE || unit.state == UNIT_COVERED)
            progress->totals.canary -= progress_canary_of(progress, part);
        if (!unit_is_pending(unit) || progress->leaves_tails_open) continue;
        progress_set_unit(progress, unit_of(progress->id, part, UNIT_SKIPPED, 0));
        progress->totals.work_done += job_work(progress->job, part);
    }
    progress->totals.factor_count -= ledger_factors_demote(progress->ledger, progress->id, tail);
}

// NOLINTBEGIN(misc-no-recursion): each round removes a conclusion or opens a unit

void progress_open_covered(JobProgress *progress, Unit unit) {
    progress->totals.canary -= unit.canary - progress_canary_in_tails(progress, unit.span);
    progress->totals.work_done -= job_work(progress->job, unit.span);
    progress->totals.work_reused -= unit.reused;
    progress->totals.frontier = point_lesser(progress->totals.frontier, unit.span.begin);
    progress_set_unit(progress, unit_of(progress->id, unit.span, UNIT_OPEN, 0));
    progress_retract(progress, (Span){unit.span.begin, span_whole_rows(unit.span).end});
}

// A unit may have been covered only because the tail did not have to be searched.
static void restore_tail(JobProgress *progress, Span tail) {
    Span rest = tail;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        Span part = span_overlap(unit.span, tail);
        if (unit.state == UNIT_DONE || unit.state == UNIT_COVERED)
            progress->totals.canary += progress_canary_of(progress, part);
        if (unit.state != UNIT_SKIPPED) continue;
        progress_set_unit(progress, unit_of(progress->id, part, UNIT_OPEN, 0));
        progress->totals.work_done -= job_work(progress->job, part);
    }
    progress->totals.factor_count += ledger_factors_promote(progress->ledger, progress->id, tail);
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &tail, &unit);)
        if (unit.state == UNIT_COVERED) progress_open_covered(progress, unit);
}

void progress_retract(JobProgress *progress, Span span) {
    for (Point at; ledger_first_conclusion(progress->ledger, progress->id, span, &at);) {
        progress_count_levels(progress, span_of_row(at.row), -1);
        ledger_conclusion_remove(progress->ledger, progress->id, at);
        progress_count_levels(progress, span_of_row(at.row), 1);
        restore_tail(progress, (Span){point_next(at),
                                      ledger_row_end(progress->ledger, progress->id, at.row)});
    }
}

// NOLINTEND(misc-no-recursion)

void progress_refute(JobProgress *progress, const FindingList *divisors) {
    for (size_t i = 0; progress->job->search->proofs && i < divisors->count; i++)
        progress_retract(progress, span_of_row(divisors->items[i].at.row));
}

// Returns false if the finding is not new, or if the job keeps a smaller one in its place.
static bool store(JobProgress *progress, const Finding *finding) {
    Ledger *ledger = progress->ledger;
    const Job *job = progress->job;
    Point smallest;
    bool replaces = job->keeps_smallest &&
                    ledger_offset_smallest(ledger, progress->id, finding->at.column, &smallest);
    if (replaces && !point_before(finding->at, smallest)) return false;
    if (finding->ends_row) progress_count_levels(progress, span_of_row(finding->at.row), -1);
    int64_t id = ledger_finding_add(ledger, job, progress->id, finding, progress->finder);
    if (finding->ends_row) progress_count_levels(progress, span_of_row(finding->at.row), 1);
    if (!id) return false;
    if (job->search->window && job->search->window->of(job).count)
        progress->totals.offsets_hit += ledger_offset_hit(ledger, progress->id, finding, id);
    if (replaces) ledger_offset_forget(ledger, progress->id, smallest);
    progress->totals.factor_count += finding_is_factor(finding) && !replaces;
    return true;
}

static void add_finding(JobProgress *progress, Finding finding, bool is_news) {
    Point row_end = ledger_row_end(progress->ledger, progress->id, finding.at.row);
    if (!point_before(finding.at, row_end)) finding.list = LIST_OTHER_FACTORS;
    if (!store(progress, &finding)) return;
    Span tail = {point_next(finding.at), row_end};
    if (finding.ends_row && !span_is_empty(tail))
        progress_drop_tail(progress, tail), progress->endings_added++;
    if (!is_news) return;
    Error error;
    json_incref(finding.entry);
    if (!findings_add(&progress->news, finding, &error)) ledger_fail(progress->ledger, &error);
}

void progress_add_findings(JobProgress *progress, const FindingList *findings) {
    for (size_t i = 0; i < findings->count; i++) add_finding(progress, findings->items[i], true);
}

void progress_add_provisional(JobProgress *progress, const FindingList *findings) {
    for (size_t i = 0; i < findings->count; i++) add_finding(progress, findings->items[i], false);
}
