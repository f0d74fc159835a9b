// Auditing the work that a job has taken over. The results that it relies on come among its units,
// each before the first unit that it overlaps. Together they must leave nothing of a covered unit.
#include <stdlib.h>

#include "common/base/list.h"
#include "common/protocol/wire.h"
#include "server/audit/methods.h"

static bool may_rely_on(const Job *job, const Donor *donor) {
    const SearchCoverage *coverage = job->search->coverage;
    return coverage && donor->scan->search == job->search && !job_lacks_input(donor->scan) &&
           coverage->range(donor->scan).series == coverage->range(job).series &&
           job_serves(donor->scan, job) && (donor->is_own || !job->is_again);
}

static bool lies_within(Span span, Span line) {
    return !point_before(span.begin, line.begin) && !point_before(line.end, span.end);
}

bool reuse_audit_add(JobAudit *audit, SearchTable searches, const json_t *record, Span span,
                     const Donor **added, Error *error) {
    const json_t *spec = json_object_get(record, "spec");
    const Job *last = audit->donor_run.job;
    Donor donor = {.scan = last && json_equal(last->spec, spec) ? job_share(last)
                                                                : job_open(searches, spec, error),
                   .is_own = json_integer_value(json_object_get(record, "job")) == audit->id};
    *added = NULL;
    if (!donor.scan) return false;
    if (!may_rely_on(audit->job, &donor) || span_is_empty(span) ||
        (audit->job->search->reuse->convert && !lies_within(span, donor.scan->line))) {
        job_audit_fault(audit, "the result for %s cannot serve it", span_text(span).text);
        return job_close(donor.scan), true;
    }
    donor.span = job_convert(donor.scan, audit->job, span);
    if (!LIST_PUSH(&audit->donors, donor)) return job_close(donor.scan), FAIL_MEMORY(error);
    *added = &audit->donors.items[audit->donors.count - 1];
    return true;
}

static int compare_places(const void *a, const void *b) {
    u128 left = ((const Hit *)a)->at.column, right = ((const Hit *)b)->at.column;
    return (left > right) - (left < right);
}

bool job_audit_has_smaller(JobAudit *audit, Point at) {
    HitList *smallest = &audit->smallest;
    if (!audit->job->keeps_smallest || !audit->findings.count) return false;
    if (!smallest->count) {
        for (size_t i = 0; i < audit->findings.count; i++)
            if (!LIST_PUSH(smallest, ((Hit){audit->findings.items[i].at, 0}))) return false;
        qsort(smallest->items, smallest->count, sizeof(Hit), compare_places);
    }
    const Hit *kept =
        bsearch(&(Hit){at, 0}, smallest->items, smallest->count, sizeof(Hit), compare_places);
    return kept && point_before(kept->at, at);
}

static size_t first_finding_at(const JobAudit *audit, Point at) {
    size_t low = 0, high = audit->findings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (point_before(audit->findings.items[middle].at, at))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool reuse_audit_hits(JobAudit *audit, const Donor *donor, const HitList *hits, Error *error) {
    FindingList findings = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < hits->count; i++)
        ok = audit->job->search->reuse->adopt(audit->job, donor->scan, hits->items[i], &findings,
                                              error);
    for (const Finding *found = findings.items; ok && found < findings.items + findings.count;
         found++) {
        if (!finding_is_factor(found) || !span_holds(donor->span, found->at)) continue;
        size_t next = first_finding_at(audit, found->at);
        StoredFinding *stored = job_audit_find(audit, found, &next);
        if (stored)
            stored->is_seen = true;
        else if (!job_audit_has_smaller(audit, found->at))
            ok = hits_add(&audit->unlisted, (Hit){found->at, 0}, error);
    }
    findings_clear(&findings);
    return ok;
}

static bool is_in_tail(const SpanList *tails, Point at) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list with no items has a count of 0
    for (size_t i = 0; i < tails->count && tails->items[i].begin.row <= at.row; i++)
        if (span_holds(tails->items[i], at)) return true;
    return false;
}

bool reuse_audit_covered(JobAudit *audit, Span span, Error *error) {
    const SearchReuse *reuse = audit->job->search->reuse;
    const SpanList tails = {audit->tails.items ? audit->tails.items + audit->next_tail : NULL,
                            audit->tails.count - audit->next_tail, 0};
    Span rest = span;
    for (Plan plan; reuse && !span_is_empty(rest); rest.begin = plan.span.end) {
        const PlanRequest request = {rest, rest, &audit->donors, &tails, LEVEL_COUNT, 0};
        if (!reuse->plan(audit->job, &request, &plan, error)) return false;
        if (plan.kind != PLAN_COVERED) break;
    }
    if (!span_is_empty(rest))
        job_audit_fault(audit, "%s is marked covered, but no result has searched all of it",
                        span_text(rest).text);
    for (size_t i = 0; i < audit->unlisted.count; i++) {
        Point at = audit->unlisted.items[i].at;
        if (span_holds(span, at) && !is_in_tail(&tails, at))
            job_audit_fault(audit, "the factor at %s is in a result, but is not listed",
                            point_text(at).text);
    }
    return true;
}

void reuse_audit_pass(JobAudit *audit, Point end) {
    size_t kept = 0;
    for (size_t i = 0; i < audit->donors.count; i++)
        if (point_before(end, audit->donors.items[i].span.end))
            audit->donors.items[kept++] = audit->donors.items[i];
        else
            job_close(audit->donors.items[i].scan);
    audit->donors.count = kept, kept = 0;
    for (size_t i = 0; i < audit->unlisted.count; i++)
        if (!point_before(audit->unlisted.items[i].at, end))
            audit->unlisted.items[kept++] = audit->unlisted.items[i];
    audit->unlisted.count = kept;
}

void reuse_audit_clear(JobAudit *audit) {
    for (size_t i = 0; i < audit->donors.count; i++) job_close(audit->donors.items[i].scan);
    free(audit->donors.items);
    hits_clear(&audit->unlisted);
    hits_clear(&audit->smallest);
}
