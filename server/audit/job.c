// The audit of one job. Its findings come first, and then its units in order. The units must tile
// the job's line, and their canaries must add up.
#include "server/audit/job.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "common/protocol/message.h"
#include "common/protocol/reply.h"
#include "server/audit/methods.h"

static const AuditMethod *method_of(const JobAudit *audit) {
    static const AuditMethod *const methods[CHECK_KIND_COUNT] = {
        [CHECK_KIND_RINGERS] = &AUDIT_OF_RINGERS, [CHECK_KIND_REVIEW] = &AUDIT_OF_REVIEWS};
    return methods[audit->job->search->method->kind];
}

static void check_columns(JobAudit *audit, Point at, const char *list, const json_t *record) {
    const Search *search = audit->job->search;
    const json_t *columns = json_object_get(record, "columns");
    if (!columns) return;
    json_t *truth = search->display.tabulate
                        ? search->display.tabulate(at, list, json_object_get(record, "entry"))
                        : NULL;
    if (!json_equal(truth, columns))
        job_audit_fault(audit, "the columns of the finding at %s are wrong", point_text(at).text);
    json_decref(truth);
}

bool job_audit_finding(JobAudit *audit, const json_t *record, Error *error) {
    StoredFinding listed = {0};
    const char *list;
    const json_t *entry = json_object_get(record, "entry");
    if (!wire_point(record, "at", &listed.at, error) ||
        !wire_string(record, "list", &list, error) ||
        !job_audit_digest(entry, &listed.entry, error))
        return false;
    size_t count = audit->findings.count;
    if (count && point_before(listed.at, audit->findings.items[count - 1].at))
        return FAIL(error, ERROR_INPUT, "the findings are out of order");
    check_columns(audit, listed.at, list, record);
    listed.list = key_digest(list);
    return method_of(audit)->take_finding(audit, listed, record, error);
}

// Adds a unit's canary to the job's. Whatever lies past a finding that ends its row is left out.
static bool add_canary(JobAudit *audit, Span span, u128 canary, Error *error) {
    audit->found.canary += canary;
    for (size_t i = audit->next_tail;
         i < audit->tails.count && point_before(audit->tails.items[i].begin, span.end); i++) {
        u128 dropped;
        if (!job_canary(audit->job, span_overlap(span, audit->tails.items[i]), &dropped, error))
            return false;
        audit->found.canary -= dropped;
    }
    return canary_run_add(audit, &audit->run, audit->job, span, canary, error);
}

static bool send_unit(const JobAudit *audit, AuditedUnit unit, const json_t *record, Error *error) {
    if (!audit->units.take) return true;
    unit.job_id = audit->id, unit.title = &audit->job->title;
    unit.volunteer = reply_text(record, "volunteer");
    for (size_t slot = 1; slot < TAG_SLOTS; slot++) unit.ringers += unit.tags->slots[slot] != 0;
    const json_t *count = json_object_get(record, "ringer_count");
    if (json_is_integer(count))
        unit.ringers = LESSER(unit.ringers, (size_t)json_integer_value(count));
    return audit->units.take(audit->units.context, &unit, error);
}

// Checks the result of a done unit or, if `donor` is given, one that the job relies on.
static bool check_result(JobAudit *audit, Span span, const Donor *donor, const json_t *record,
                         Error *error) {
    Tags tags;
    Tally tally = {0};
    HitList ringers = {0};
    Judgement judgement = {0};
    const Claim claim = {.span = span,
                         .tags = &tags,
                         .hits = &tally.hits,
                         .random = &audit->random,
                         .is_audit = true};
    bool ok = wire_tags(record, "tags", &tags, error) &&
              wire_decimal(record, "canary", &tally.canary, error) &&
              wire_hits(record, "hits", RESULT_MAX_HITS, &tally.hits, error) &&
              (!json_object_get(record, "ringers") ||
               wire_hits(record, "ringers", SIZE_MAX, &ringers, error)) &&
              (donor ? judge_hits(donor->scan, &claim, &judgement, error) &&
                           reuse_audit_hits(audit, donor, &tally.hits, error) &&
                           canary_run_add(audit, &audit->donor_run, donor->scan, span, tally.canary,
                                          error)
                     : method_of(audit)->judge_unit(audit, claim, &judgement, error) &&
                           add_canary(audit, span, tally.canary, error));
    judge_ringers(span, &ringers, &tally.hits, &judgement);
    if (ok && judgement.fault.kind)
        job_audit_fault(audit, "in the unit %s, %s", span_text(span).text, judgement.fault.message);
    AuditedUnit unit = {.job = donor ? donor->scan : audit->job,
                        .span = span,
                        .tags = &tags,
                        .tally = &tally,
                        .is_sound = !judgement.fault.kind,
                        .is_reused = donor && !donor->is_own};
    ok = ok && send_unit(audit, unit, record, error);
    audit->counts->units++, audit->counts->hits += tally.hits.count;
    audit->found.units += !unit.is_reused;
    judgement_clear(&judgement);
    hits_clear(&ringers);
    tally_clear(&tally);
    return ok;
}

bool job_audit_result(JobAudit *audit, SearchTable searches, const json_t *record, Error *error) {
    Span span;
    const Donor *donor;
    return wire_point(record, "begin", &span.begin, error) &&
           wire_point(record, "end", &span.end, error) &&
           reuse_audit_add(audit, searches, record, span, &donor, error) &&
           (!donor || check_result(audit, span, donor, record, error));
}

static bool check_covered(JobAudit *audit, Span span, const json_t *record, Error *error) {
    u128 canary;
    return wire_decimal(record, "canary", &canary, error) &&
           add_canary(audit, span, canary, error) && reuse_audit_covered(audit, span, error);
}

// Skipped spans of rows that follow each other are stored as one.
static void check_skipped(JobAudit *audit, Span span) {
    Point at = span.begin;
    for (size_t i = audit->next_tail;
         i < audit->tails.count && span_holds(audit->tails.items[i], at); i++)
        at = audit->tails.items[i].end;
    if (point_before(at, span.end))
        job_audit_fault(audit, "%s is skipped, but no finding ends it", span_text(span).text);
}

static void pass_findings(JobAudit *audit, Span span, bool is_done) {
    for (; audit->next_finding < audit->findings.count; audit->next_finding++) {
        const StoredFinding *listed = &audit->findings.items[audit->next_finding];
        if (!point_before(listed->at, span.end)) break;
        method_of(audit)->pass_finding(audit, listed, span, is_done);
    }
}

static void check_joint(JobAudit *audit, Point begin) {
    if (point_equal(begin, audit->reached)) return;
    Span between = {point_lesser(begin, audit->reached), point_greater(begin, audit->reached)};
    job_audit_fault(audit, "its units %s from %s",
                    point_before(begin, audit->reached) ? "overlap" : "leave a gap",
                    span_text(between).text);
}

bool job_audit_unit(JobAudit *audit, const json_t *record, Error *error) {
    Span span;
    const char *state;
    if (!wire_point(record, "begin", &span.begin, error) ||
        !wire_point(record, "end", &span.end, error) ||
        !wire_string(record, "state", &state, error))
        return false;
    if (span_is_empty(span) || point_before(audit->job->line.end, span.end) ||
        point_before(span.begin, audit->job->line.begin))
        return job_audit_fault(audit, "the unit %s is no part of it", span_text(span).text), true;
    check_joint(audit, span.begin);
    audit->reached = span.end;
    while (audit->next_tail < audit->tails.count &&
           !point_before(span.begin, audit->tails.items[audit->next_tail].end))
        audit->next_tail++;
    bool is_covered = !strcmp(state, "covered"), is_done = is_covered || !strcmp(state, "done");
    if (is_done && !(is_covered ? check_covered(audit, span, record, error)
                                : check_result(audit, span, NULL, record, error)))
        return false;
    reuse_audit_pass(audit, span.end);
    if (!strcmp(state, "skipped"))
        check_skipped(audit, span);
    else if (!is_done)
        audit->found.is_complete = false, audit->last_unfinished = span.end,
        hits_clear(&audit->row);
    pass_findings(audit, span, is_done);
    return true;
}

bool job_audit_finish(JobAudit *audit, Error *error) {
    if (!canary_run_end(audit, &audit->run, error) ||
        !canary_run_end(audit, &audit->donor_run, error))
        return false;
    check_joint(audit, audit->job->line.end);
    if (method_of(audit)->finish) method_of(audit)->finish(audit);
    const struct JobClaims *claimed = &audit->claimed, *found = &audit->found;
    if (claimed->is_complete && !found->is_complete)
        job_audit_fault(audit, "it is marked complete, but is not");
    if (claimed->canary != found->canary)
        job_audit_fault(audit, "its canary is %s, but its units add up to %s",
                        number_text(claimed->canary).text, number_text(found->canary).text);
    if (claimed->units != found->units || claimed->factors != found->factors)
        job_audit_fault(audit, "it counts %lld done units and %lld factors, but has %lld and %lld",
                        (long long)claimed->units, (long long)claimed->factors,
                        (long long)found->units, (long long)found->factors);
    return true;
}

void job_audit_clear(JobAudit *audit) {
    job_close(audit->job);
    free(audit->findings.items);
    free(audit->tails.items);
    job_close(audit->run.job), job_close(audit->donor_run.job);
    free(audit->run.items), free(audit->donor_run.items);
    reuse_audit_clear(audit);
    hits_clear(&audit->row);
    *audit = (JobAudit){0};
}
