// Auditing a job that is checked by review. Each unit is reviewed again, and the job must list
// exactly the findings that those reviews make.
#include "common/base/list.h"
#include "server/audit/methods.h"

static bool take_finding(JobAudit *audit, StoredFinding stored, const json_t *record,
                         Error *error) {
    (void)record;
    return LIST_PUSH(&audit->findings, stored) || FAIL_MEMORY(error);
}

static bool keep_row(JobAudit *audit, const HitList *hits, uint64_t row, Error *error) {
    for (const Hit *hit = hits->items; hit < hits->items + hits->count; hit++)
        if (hit->at.row == row && !hits_add(&audit->row, *hit, error)) return false;
    return true;
}

// A row that began in earlier units is reviewed whole with the unit that ends it.
static bool review_shared_row(JobAudit *audit, Claim claim, Judgement *judgement, Error *error) {
    const Span span = claim.span;
    const Claim row = {span_of_row(span.begin.row), claim.tags, &audit->row, claim.random,
                       .is_audit = true};
    if (span.begin.column && !keep_row(audit, claim.hits, span.begin.row, error)) return false;
    bool ends_row = span.begin.column && span.end.row > span.begin.row;
    if (ends_row && !point_before(row.span.begin, audit->last_unfinished) &&
        !judge_hits(audit->job, &row, judgement, error))
        return false;
    if (!ends_row && span.begin.column) return true;
    hits_clear(&audit->row);
    return keep_row(audit, claim.hits, span.end.row, error);
}

static bool judge_unit(JobAudit *audit, Claim claim, Judgement *judgement, Error *error) {
    if (!review_shared_row(audit, claim, judgement, error) ||
        !judge_hits(audit->job, &claim, judgement, error))
        return false;
    for (size_t i = 0, next = audit->next_finding; i < judgement->provisional.count; i++) {
        const Finding *found = &judgement->provisional.items[i];
        StoredFinding *stored = job_audit_find(audit, found, &next);
        Key list = key_digest(found->list);
        if (stored && key_equal(&stored->list, &list))
            stored->is_seen = true;
        else
            job_audit_fault(audit, "the finding at %s is in a result, but is not listed",
                            point_text(found->at).text);
    }
    return true;
}

static void pass_finding(JobAudit *audit, const StoredFinding *stored, Span unit, bool is_done) {
    (void)unit, (void)is_done;
    if (!stored->is_seen)
        job_audit_fault(audit, "the finding at %s does not follow from the results",
                        point_text(stored->at).text);
}

// No result can have made a finding that lies past the last unit.
static void finish(JobAudit *audit) {
    while (audit->next_finding < audit->findings.count)
        pass_finding(audit, &audit->findings.items[audit->next_finding++], audit->job->line, false);
}

const AuditMethod AUDIT_OF_REVIEWS = {take_finding, judge_unit, pass_finding, finish};
