// One job's books.
#include "server/books.h"

#include <string.h>

static Span overlap(Span a, Span b) {
    return (Span){point_greater(a.begin, b.begin), point_lesser(a.end, b.end)};
}

Books books_open(Ledger *ledger, const Job *job, int64_t id) {
    return (Books){ledger, job, id, ledger_job_totals(ledger, id), {0}};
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
    books->totals.work_done += books->job->search->host->work(books->job, span);
    books->totals.units_done++;
    return true;
}

// Takes the tail of a row out of the job. Whatever was done there stops counting, so that the
// job's canary and factors do not depend on how its units happened to be cut.
static void drop_tail(Books *books, Span tail) {
    const SearchHost *host = books->job->search->host;
    end_leases_in(books, tail);
    Span rest = tail;
    for (Unit unit; ledger_unit_next(books->ledger, books->id, &rest, &unit);) {
        Span part = overlap(unit.span, tail);
        u128 counted = 0;
        Error error;
        if (unit.state == UNIT_DONE && !host->canary(books->job, part, &counted, &error))
            ledger_fail(books->ledger, &error);
        books->totals.canary -= counted;
        if (unit.state != UNIT_OPEN) continue;
        ledger_unit_set(books->ledger, (Unit){books->id, part, UNIT_SKIPPED, 0});
        books->totals.work_done += host->work(books->job, part);
    }
    books->totals.factor_count -= ledger_factors_demote(books->ledger, books->id, tail);
}

static void add_finding(Books *books, Finding finding) {
    Point row_end = ledger_row_end(books->ledger, books->id, finding.at.row);
    if (!point_before(finding.at, row_end)) finding.list = LIST_OTHER_FACTORS;
    int64_t id = ledger_finding_add(books->ledger, books->id, &finding);
    if (!id) return;
    books->totals.factor_count += !strcmp(finding.list, LIST_FACTORS);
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

static void conclude(Books *books, Point milestone) {
    const Span so_far = {span_of_row(milestone.row).begin, milestone};
    HitList hits = {0};
    Span rest = overlap(so_far, books->job->line);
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
    Text searches = text_of("{\"%s\": 0}", books->job->search->name);
    Unit pending;
    return ledger_unit_first_pending(books->ledger, (JobFilter){searches.text, books->id}, &pending)
               ? pending.span.begin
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
