// One job's books.
#include "server/rules/job_progress.h"

Books books_open(Ledger *ledger, const Job *job, int64_t id) {
    return (Books){ledger, job, id, ledger_job_totals(ledger, id), {0}};
}

static double work_of(const Books *books, Span span) {
    return books->job->search->host->work(books->job, span);
}

static u128 canary_of(const Books *books, Span span) {
    u128 canary = 0;
    Error error;
    if (!books->job->search->host->canary(books->job, span, &canary, &error))
        ledger_fail(books->ledger, &error);
    return canary;
}

static void end_leases_in(Books *books, Span span) {
    for (Unit unit; ledger_unit_next(books->ledger, books->id, &span, &unit);)
        if (unit.state == UNIT_LEASED) ledger_lease_end(books->ledger, unit.lease);
}

bool books_complete(Books *books, Span span, int64_t lease, u128 canary) {
    Span rest = span;
    for (Unit unit; ledger_unit_next(books->ledger, books->id, &rest, &unit);)
        if (unit.state == UNIT_DONE || unit.state == UNIT_SKIPPED) return false;
    end_leases_in(books, span);
    ledger_unit_set(books->ledger, (Unit){books->id, span, UNIT_DONE, lease});
    books->totals.canary += canary;
    books->totals.work_done += work_of(books, span);
    books->totals.units_done++;
    return true;
}

bool books_confirm(Books *books, Span span, int64_t first_run) {
    if (!ledger_check_take(books->ledger, first_run, span)) return false;
    books->totals.work_checked += work_of(books, span);
    return true;
}

// Takes the tail of a row out of the job. Whatever was done there stops counting, so that the
// job's canary and factors do not depend on how its units happened to be cut.
static void drop_tail(Books *books, Span tail) {
    end_leases_in(books, tail);
    Span rest = tail;
    for (Unit unit; ledger_unit_next(books->ledger, books->id, &rest, &unit);) {
        Span part = span_overlap(unit.span, tail);
        if (unit.state == UNIT_DONE) books->totals.canary -= canary_of(books, part);
        if (unit.state == UNIT_DONE || unit.state == UNIT_SKIPPED) continue;
        ledger_unit_set(books->ledger, (Unit){books->id, part, UNIT_SKIPPED, 0});
        books->totals.work_done += work_of(books, part);
    }
    books->totals.factor_count -= ledger_factors_demote(books->ledger, books->id, tail);
}

static void restore_tail(Books *books, Span tail) {
    Span rest = tail;
    for (Unit unit; ledger_unit_next(books->ledger, books->id, &rest, &unit);) {
        Span part = span_overlap(unit.span, tail);
        if (unit.state == UNIT_DONE) books->totals.canary += canary_of(books, part);
        if (unit.state != UNIT_SKIPPED) continue;
        ledger_unit_set(books->ledger, (Unit){books->id, part, UNIT_OPEN, 0});
        books->totals.work_done -= work_of(books, part);
    }
    books->totals.factor_count += ledger_factors_promote(books->ledger, books->id, tail);
}

static void retract(Books *books, Span span) {
    for (Point at; ledger_take_conclusion(books->ledger, books->id, span, &at);)
        restore_tail(books,
                     (Span){point_next(at), ledger_row_end(books->ledger, books->id, at.row)});
}

void books_refute(Books *books, const FindingList *divisors) {
    for (size_t i = 0; books->job->search->host->conclude && i < divisors->count; i++)
        retract(books, span_of_row(divisors->items[i].at.row));
}

// From the start of a span's first row to the end of its last.
static Span whole_rows(Span span) {
    return (Span){span_of_row(span.begin.row).begin,
                  span.end.column ? span_of_row(span.end.row).end : span.end};
}

static void reopen(Books *books, const Run *run) {
    Ledger *ledger = books->ledger;
    Span rows = whole_rows(run->span);
    Point at;
    retract(books, (Span){run->span.begin, rows.end});

    ledger_unit_set(ledger, (Unit){books->id, run->span, UNIT_OPEN, 0});
    books->totals.canary -= run->canary;
    books->totals.work_done -= work_of(books, run->span);
    books->totals.units_done--, books->totals.units_reopened++;
    books->totals.frontier = point_lesser(books->totals.frontier, run->span.begin);
    // What lies in the tail of a row was out of the canary already, and is not to be searched.
    for (; ledger_first_ending(ledger, books->id, rows, &at);
         rows.begin = span_of_row(at.row).end) {
        Span part = span_overlap(run->span, (Span){point_next(at), span_of_row(at.row).end});
        if (span_is_empty(part)) continue;
        books->totals.canary += canary_of(books, part);
        drop_tail(books, part);
    }
}

void books_withdraw(Books *books, const Run *run, const char *why) {
    ledger_run_withdraw(books->ledger, run->lease, why);
    if (!run->repeats) {
        books->totals.work_checked -= ledger_checks_drop(books->ledger, run->lease);
        reopen(books, run);
    } else if (run->is_confirming) {
        books->totals.work_checked -= run->work;
        ledger_check_add(books->ledger, run->repeats, run->span);
    }
}

static void add_finding(Books *books, Finding finding) {
    Point row_end = ledger_row_end(books->ledger, books->id, finding.at.row);
    if (!point_before(finding.at, row_end)) finding.list = LIST_OTHER_FACTORS;
    int64_t id = ledger_finding_add(books->ledger, books->id, &finding);
    if (!id) return;
    books->totals.factor_count += finding_is_factor(&finding);
    if (finding.place)
        books->totals.offsets_hit += ledger_offset_hit(books->ledger, books->id, &finding, id);
    Span tail = {point_next(finding.at), row_end};
    if (finding.ends_row && !span_is_empty(tail)) drop_tail(books, tail);
    Error error;
    json_incref(finding.entry);
    if (!findings_add(&books->news, finding, &error)) ledger_fail(books->ledger, &error);
}

void books_add_findings(Books *books, const FindingList *findings) {
    for (size_t i = 0; i < findings->count; i++) add_finding(books, findings->items[i]);
}

// A divisor past the milestone shows that a result before it was false.
static void conclude(Books *books, Point milestone) {
    Point divisor;
    if (ledger_first_divisor(books->ledger, books->id, span_of_row(milestone.row), &divisor))
        return;
    const Span so_far = {span_of_row(milestone.row).begin, milestone};
    HitList hits = {0};
    Span rest = span_overlap(so_far, books->job->line);
    for (Unit unit; ledger_unit_next(books->ledger, books->id, &rest, &unit);)
        if (unit.state == UNIT_DONE) ledger_lease_hits(books->ledger, unit.lease, so_far, &hits);
    FindingList findings = {0};
    Error error;
    if (books->job->search->host->conclude(books->job, milestone, &hits, &findings, &error))
        books_add_findings(books, &findings);
    else
        ledger_fail(books->ledger, &error);
    findings_clear(&findings);
    hits_clear(&hits);
}

static Point find_frontier(const Books *books) {
    Unit pending;
    return ledger_unit_first_pending(books->ledger, books->id, &pending) ? pending.span.begin
                                                                         : books->job->line.end;
}

void books_close(Books *books) {
    const SearchHost *host = books->job->search->host;
    // A conclusion may skip the rest of its row, which moves the frontier again.
    for (Point at = books->totals.frontier; host->milestone &&
                                            host->milestone(books->job, at, &at) &&
                                            !point_before(find_frontier(books), at);)
        conclude(books, at);
    books->totals.frontier = find_frontier(books);
    books->totals.finished = point_equal(books->totals.frontier, books->job->line.end);
    ledger_job_update(books->ledger, books->id, &books->totals);
}
