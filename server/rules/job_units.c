// Changing the states of a job's units, and keeping its counts of numbers at each level in step.
#include <stdlib.h>

#include "server/rules/job_progress.h"

JobProgress progress_open(Ledger *ledger, const Job *job, int64_t id) {
    return (JobProgress){
        .ledger = ledger, .job = job, .id = id, .totals = ledger_job_totals(ledger, id)};
}

u128 progress_canary_of(const JobProgress *progress, Span span) {
    u128 canary = 0;
    Error error;
    if (!job_canary(progress->job, span, &canary, &error)) ledger_fail(progress->ledger, &error);
    return canary;
}

u128 progress_canary_in_tails(const JobProgress *progress, Span span) {
    SpanList tails = {0};
    ledger_tails(progress->ledger, progress->id, span, &tails);
    u128 canary = 0;
    for (size_t i = 0; i < tails.count; i++) {
        Span part = span_overlap(span, tails.items[i]);
        if (!span_is_empty(part)) canary += progress_canary_of(progress, part);
    }
    free(tails.items);
    return canary;
}

void progress_count_levels(JobProgress *progress, Span span, int sign) {
    if (!job_has_levels(progress->job)) return;
    const Span rows = span_whole_rows(span);
    PendingList pending = {0};
    SpanList tails = {0};
    LevelCounts counts = {0};
    ledger_units_pending(progress->ledger, progress->id, rows, &pending);
    ledger_tails(progress->ledger, progress->id, rows, &tails);
    progress->job->search->lists->count_levels(progress->job, rows, &pending, &tails, &counts);
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        progress->levels.numbers[i] += sign * counts.numbers[i];
    progress->totals.work_done += sign * counts.work_ahead;
    free(pending.items);
    free(tails.items);
}

void progress_set_unit(JobProgress *progress, Unit unit) {
    progress_count_levels(progress, unit.span, -1);
    ledger_unit_set(progress->ledger, unit);
    progress_count_levels(progress, unit.span, 1);
}

void progress_set_level(JobProgress *progress, Span span, unsigned level) {
    Span rest = span;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        if (!unit_is_pending(unit) || unit.level == level) continue;
        if (unit.state != UNIT_LEASED) unit.span = span_overlap(unit.span, span);
        unit.level = level;
        progress_set_unit(progress, unit);
    }
}

void progress_cover(JobProgress *progress, Span span, u128 canary, double reused_share) {
    const double work = job_work(progress->job, span);
    Unit unit = unit_of(progress->id, span, UNIT_COVERED, 0);
    unit.canary = canary, unit.reused = work * reused_share;
    progress_set_unit(progress, unit);
    progress->totals.canary += canary - progress_canary_in_tails(progress, span);
    progress->totals.work_done += work;
    progress->totals.work_reused += unit.reused;
}
