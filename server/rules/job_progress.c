// Keeping a job's units, totals and findings in step. A finding may end its row. The part of the
// row after that finding is called its tail, and is not searched.
#include "server/rules/job_progress.h"

JobProgress progress_open(Ledger *ledger, const Job *job, int64_t id) {
    return (JobProgress){ledger, job, id, ledger_job_totals(ledger, id), {0}};
}

static u128 canary_of(const JobProgress *progress, Span span) {
    u128 canary = 0;
    Error error;
    if (!job_canary(progress->job, span, &canary, &error)) ledger_fail(progress->ledger, &error);
    return canary;
}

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

bool progress_complete(JobProgress *progress, Span span, const LeaseRecord *lease, u128 canary) {
    Span rest = span;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);)
        if (unit.state == UNIT_DONE || unit.state == UNIT_SKIPPED ||
            (unit.state == UNIT_LEASED && !may_displace(progress, unit, lease, span)))
            return false;
    end_leases_in(progress, span);
    ledger_unit_set(progress->ledger, (Unit){progress->id, span, UNIT_DONE, lease->id});
    progress->totals.canary += canary;
    progress->totals.work_done += job_work(progress->job, span);
    progress->totals.units_done++;
    return true;
}

bool progress_confirm(JobProgress *progress, Span span, int64_t first_run) {
    if (!ledger_second_run_take(progress->ledger, first_run, span)) return false;
    progress->totals.work_checked += job_work(progress->job, span);
    return true;
}

// Takes the tail of a row out of the job. Whatever was done there stops counting, so that the
// job's canary and factors do not depend on how its units happened to be cut.
static void drop_tail(JobProgress *progress, Span tail) {
    end_leases_in(progress, tail);
    Span rest = tail;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        Span part = span_overlap(unit.span, tail);
        if (unit.state == UNIT_DONE) progress->totals.canary -= canary_of(progress, part);
        if (unit.state == UNIT_DONE || unit.state == UNIT_SKIPPED) continue;
        ledger_unit_set(progress->ledger, (Unit){progress->id, part, UNIT_SKIPPED, 0});
        progress->totals.work_done += job_work(progress->job, part);
    }
    progress->totals.factor_count -= ledger_factors_demote(progress->ledger, progress->id, tail);
}

static void restore_tail(JobProgress *progress, Span tail) {
    Span rest = tail;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        Span part = span_overlap(unit.span, tail);
        if (unit.state == UNIT_DONE) progress->totals.canary += canary_of(progress, part);
        if (unit.state != UNIT_SKIPPED) continue;
        ledger_unit_set(progress->ledger, (Unit){progress->id, part, UNIT_OPEN, 0});
        progress->totals.work_done -= job_work(progress->job, part);
    }
    progress->totals.factor_count += ledger_factors_promote(progress->ledger, progress->id, tail);
}

static void retract(JobProgress *progress, Span span) {
    for (Point at; ledger_take_conclusion(progress->ledger, progress->id, span, &at);)
        restore_tail(progress, (Span){point_next(at),
                                      ledger_row_end(progress->ledger, progress->id, at.row)});
}

void progress_refute(JobProgress *progress, const FindingList *divisors) {
    for (size_t i = 0; progress->job->search->proofs && i < divisors->count; i++)
        retract(progress, span_of_row(divisors->items[i].at.row));
}

// Widens a span to reach from the start of its first row to the end of its last.
static Span whole_rows(Span span) {
    return (Span){span_of_row(span.begin.row).begin,
                  span.end.column ? span_of_row(span.end.row).end : span.end};
}

static void reopen(JobProgress *progress, const AcceptedResult *run) {
    Ledger *ledger = progress->ledger;
    Span rows = whole_rows(run->span);
    Point at;
    retract(progress, (Span){run->span.begin, rows.end});

    ledger_unit_set(ledger, (Unit){progress->id, run->span, UNIT_OPEN, 0});
    progress->totals.canary -= run->canary;
    progress->totals.work_done -= run->work;
    progress->totals.units_done--, progress->totals.units_reopened++;
    progress->totals.frontier = point_lesser(progress->totals.frontier, run->span.begin);
    // Whatever lies in the tail of a row was out of the canary already, and must not be searched.
    for (; ledger_first_ending(ledger, progress->id, rows, &at);
         rows.begin = span_of_row(at.row).end) {
        Span part = span_overlap(run->span, (Span){point_next(at), span_of_row(at.row).end});
        if (span_is_empty(part)) continue;
        progress->totals.canary += canary_of(progress, part);
        drop_tail(progress, part);
    }
}

void progress_withdraw(JobProgress *progress, const AcceptedResult *run, const char *why) {
    ledger_run_withdraw(progress->ledger, run->lease, why);
    if (!run->first_run) {
        ledger_weak_prefix_remove(progress->ledger, progress->id, run->lease);
        progress->totals.work_checked -= ledger_second_runs_drop(progress->ledger, run->lease);
        reopen(progress, run);
    } else if (run->is_confirming) {
        progress->totals.work_checked -= run->work;
        ledger_second_run_add(progress->ledger, run->first_run, run->span);
    }
}

static void add_finding(JobProgress *progress, Finding finding, bool is_news) {
    Point row_end = ledger_row_end(progress->ledger, progress->id, finding.at.row);
    if (!point_before(finding.at, row_end)) finding.list = LIST_OTHER_FACTORS;
    int64_t id = ledger_finding_add(progress->ledger, progress->id, &finding);
    if (!id) return;
    progress->totals.factor_count += finding_is_factor(&finding);
    const SearchWindow *window = progress->job->search->window;
    if (window && window->of(progress->job).count)
        progress->totals.offsets_hit +=
            ledger_offset_hit(progress->ledger, progress->id, &finding, id);
    Span tail = {point_next(finding.at), row_end};
    if (finding.ends_row && !span_is_empty(tail)) drop_tail(progress, tail);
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
}
