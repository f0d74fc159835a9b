// Counting a result for its job, taking it back, and moving the job's frontier.
#include "server/rules/job_progress.h"

#include <stdlib.h>

#include "server/ledger/coverage.h"
#include "server/ledger/numbers.h"

static void end_leases_in(JobProgress *progress, Span span) {
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &span, &unit);)
        if (unit.state == UNIT_LEASED) ledger_lease_end(progress->ledger, unit.lease);
}

// A result that comes after its lease has ended must not cost the span's new holder its work. The
// holder loses nothing only if it is the same account, and the result does all of its lease.
static bool may_displace(const JobProgress *progress, Unit unit, const LeaseRecord *lease,
                         Span span) {
    return !point_before(unit.span.begin, span.begin) && !point_before(span.end, unit.span.end) &&
           ledger_lease_account(progress->ledger, unit.lease) == lease->account;
}

// A result with a scan of its own does only a part of its span, so its unit stays open until the
// job's search finds nothing left there.
bool progress_complete(JobProgress *progress, Span span, const LeaseRecord *lease, u128 canary) {
    Span rest = span;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);)
        if (!unit_is_pending(unit) ||
            (unit.state == UNIT_LEASED && !may_displace(progress, unit, lease, span)))
            return false;
    end_leases_in(progress, span);
    progress->totals.units_done++;
    if (progress->job->search->coverage)
        ledger_coverage_add(progress->ledger, (Searched){progress->id, lease->scan, span});
    if (lease->scan)
        return ledger_reliance_add(progress->ledger, progress->id, lease->id, span.begin), true;
    progress_set_unit(progress, unit_of(progress->id, span, UNIT_DONE, lease->id));
    progress->totals.canary += canary - progress_canary_in_tails(progress, span);
    progress->totals.work_done += job_work(progress->job, span);
    return true;
}

bool progress_confirm(JobProgress *progress, Span span, int64_t first_run, double work) {
    if (!ledger_second_run_take(progress->ledger, first_run, span)) return false;
    progress->totals.work_checked += work;
    return true;
}

void progress_uncover(JobProgress *progress, Span span) {
    span = span_overlap(span, progress->job->line);
    progress_set_level(progress, span, 0);
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &span, &unit);)
        if (unit.state == UNIT_COVERED) progress_open_covered(progress, unit);
}

static void reopen(JobProgress *progress, const AcceptedResult *run) {
    progress_retract(progress, (Span){run->span.begin, span_whole_rows(run->span).end});
    progress->totals.canary -= run->canary - progress_canary_in_tails(progress, run->span);
    progress_set_unit(progress, unit_of(progress->id, run->span, UNIT_OPEN, 0));
    progress->totals.work_done -= run->work;
    progress->totals.frontier = point_lesser(progress->totals.frontier, run->span.begin);
    // Whatever lies in the tail of a row must not be searched.
    SpanList tails = {0};
    ledger_tails(progress->ledger, progress->id, run->span, &tails);
    for (size_t i = 0; i < tails.count; i++) {
        Span part = span_overlap(run->span, tails.items[i]);
        if (!span_is_empty(part)) progress_drop_tail(progress, part);
    }
    free(tails.items);
}

static void withdraw_first_run(JobProgress *progress, const AcceptedResult *run) {
    Ledger *ledger = progress->ledger;
    ledger_weak_prefix_remove(ledger, progress->id, run->lease);
    progress->totals.work_checked -= ledger_second_runs_drop(ledger, run->lease);
    progress->totals.units_done--, progress->totals.units_reopened++;
    if (progress->job->search->coverage) {
        ledger_coverage_remove(ledger, (Searched){progress->id, run->scan, run->span});
        ledger_reliances_lose(ledger, progress->id, run->lease);
    }
    if (run->scan)
        progress_uncover(progress, run->span);
    else
        reopen(progress, run);
}

void progress_withdraw(JobProgress *progress, const AcceptedResult *run, const char *why) {
    ledger_run_withdraw(progress->ledger, run->lease, why);
    if (!run->first_run) {
        withdraw_first_run(progress, run);
    } else if (run->is_confirming) {
        progress->totals.work_checked -= run->work;
        ledger_second_run_add(progress->ledger, run->first_run, run->span);
    }
}

// A divisor past the milestone shows that a result before it was false.
static void conclude(JobProgress *progress, Point milestone) {
    Point divisor;
    if (ledger_first_divisor(progress->ledger, progress->id, span_of_row(milestone.row), &divisor))
        return;
    const Span so_far = {span_of_row(milestone.row).begin, milestone};
    HitList hits = {0};
    Span rest = span_overlap(so_far, progress->job->line);
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);)
        if (unit.state == UNIT_DONE) ledger_lease_hits(progress->ledger, unit.lease, so_far, &hits);
    FindingList findings = {0};
    Error error;
    if (progress->job->search->proofs->conclude(progress->job, milestone, &hits, &findings, &error))
        progress_add_findings(progress, &findings);
    else
        ledger_fail(progress->ledger, &error);
    findings_clear(&findings);
    hits_clear(&hits);
}

static Point find_frontier(const JobProgress *progress) {
    Unit pending;
    return ledger_unit_first_pending(progress->ledger, progress->id, &pending)
               ? pending.span.begin
               : progress->job->line.end;
}

// No job is complete while it rests on a weak prefix that no one has confirmed. A few are reopened
// at a time, so that the transaction stays short. Returns true if any was.
static bool reopen_weak_prefixes(JobProgress *progress) {
    const int at_once = 32;
    int count = 0;
    AcceptedResult run;
    for (int64_t lease;
         count < at_once && (lease = ledger_weak_prefix_first(progress->ledger, progress->id));) {
        ledger_weak_prefix_remove(progress->ledger, progress->id, lease);
        if (!ledger_run_find(progress->ledger, lease, &run) ||
            ledger_second_runs_confirm(progress->ledger, lease, run.span))
            continue;
        progress_withdraw(progress, &run, "it was part of a unit, and no one confirmed it");
        count += !point_equal(find_frontier(progress), progress->job->line.end);
    }
    return count;
}

void progress_close(JobProgress *progress) {
    const SearchProofs *proofs = progress->job->search->proofs;
    // A conclusion may skip the rest of its row, which moves the frontier again.
    for (Point at = progress->totals.frontier; proofs &&
                                               proofs->milestone(progress->job, at, &at) &&
                                               !point_before(find_frontier(progress), at);)
        conclude(progress, at);
    progress->totals.frontier = find_frontier(progress);
    if (point_equal(progress->totals.frontier, progress->job->line.end) &&
        reopen_weak_prefixes(progress))
        progress->totals.frontier = find_frontier(progress);
    progress->totals.finished = point_equal(progress->totals.frontier, progress->job->line.end);
    ledger_job_update(progress->ledger, progress->id, &progress->totals);
    if (job_has_levels(progress->job))
        ledger_levels_add(progress->ledger, progress->id, &progress->levels);
}
