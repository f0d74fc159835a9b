// Auditing a job that is checked by ringers. Every factor and every hit is recomputed.
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "common/math/primes.h"
#include "common/protocol/wire.h"
#include "server/audit/methods.h"

static void recompute_divisor(JobAudit *audit, const json_t *entry, Point at, bool is_prime) {
    const Search *search = audit->job->search;
    const char *number, *factor;
    mpz_t divisor;
    mpz_init(divisor);
    bool divides = false;
    Error error;
    if (!(wire_string(entry, "number", &number, &error) &&
          wire_string(entry, "factor", &factor, &error) &&
          number_parse(divisor, factor, "factor", &error) &&
          (mpz_cmp_ui(divisor, 1) <= 0 ||
           search->numbers->divides(number, divisor, &divides, &error))))
        job_audit_fault(audit, "the factor at %s cannot be read: %s", point_text(at).text,
                        error.message);
    else if (!divides || (is_prime && !prime_test_mpz(divisor)))
        job_audit_fault(audit, "%s is not a prime factor of %s", text_excerpt(factor).text,
                        text_excerpt(number).text);
    mpz_clear(divisor);
    audit->counts->factors++;
}

// Says whether the search itself makes this finding at this point. A conclusion is asked for as if
// its row had no divisor, since take_finding checks that apart.
static bool is_genuine(const Job *job, const StoredFinding *listed, bool ends_row,
                       const json_t *entry) {
    const SearchProofs *proofs = job->search->proofs;
    FindingList made = {0};
    Error ignored;
    Point milestone;
    if (!listed->is_conclusion)
        job->search->ringers->verify(job, &(Tags){.width = 64}, (Hit){listed->at, 0}, &made,
                                     &ignored);
    else if (proofs && proofs->milestone(job, listed->at, &milestone))
        proofs->conclude(job, milestone, &(HitList){0}, &made, &ignored);
    bool is_made = false;
    for (const Finding *found = made.items; found < made.items + made.count; found++)
        is_made |= point_equal(found->at, listed->at) && found->ends_row == ends_row &&
                   json_equal(found->entry, entry);
    findings_clear(&made);
    return is_made;
}

// A known factor stands at the start of its own number's row, in a job that skips such numbers.
static bool leaves_its_number(const Job *job, Point at, const json_t *entry) {
    json_t *name = job->skips_factored ? job->search->coverage->name(job, at.row) : NULL;
    bool is_right = !at.column && json_equal(name, json_object_get(entry, "number"));
    json_decref(name);
    return is_right;
}

static bool take_finding(JobAudit *audit, StoredFinding listed, const json_t *record,
                         Error *error) {
    const char *list = json_string_value(json_object_get(record, "list"));
    const json_t *entry = json_object_get(record, "entry");
    size_t count = audit->findings.count;
    listed.is_factor = !strcmp(list, LIST_FACTORS);
    bool is_known = !strcmp(list, LIST_KNOWN_FACTORS);
    listed.is_conclusion = !listed.is_factor && !is_known && strcmp(list, LIST_OTHER_FACTORS) != 0;
    audit->found.factors += listed.is_factor;
    if (!listed.is_conclusion) recompute_divisor(audit, entry, listed.at, listed.is_factor);

    Span tail = {point_next(listed.at), span_of_row(listed.at.row).end};
    bool is_in_tail =
        audit->tails.count && span_holds(audit->tails.items[audit->tails.count - 1], listed.at);
    bool ends_row = json_is_true(json_object_get(record, "ends_row"));
    if (is_known ? !leaves_its_number(audit->job, listed.at, entry)
                 : (listed.is_factor || listed.is_conclusion || ends_row) &&
                       !is_genuine(audit->job, &listed, ends_row, entry))
        job_audit_fault(audit, "the finding at %s is not what the search finds there",
                        point_text(listed.at).text);
    const StoredFinding *before = count ? &audit->findings.items[count - 1] : NULL;
    if (before && before->at.row == listed.at.row && before->is_conclusion != listed.is_conclusion)
        job_audit_fault(audit, "the number at %s has both a divisor and a conclusion",
                        point_text(listed.at).text);
    ends_row &= !is_in_tail;
    return (LIST_PUSH(&audit->findings, listed) && (!ends_row || LIST_PUSH(&audit->tails, tail))) ||
           FAIL_MEMORY(error);
}

// The findings ascend, apart from the parts of composite divisors, which are passed over.
static bool judge_unit(JobAudit *audit, Claim claim, Judgement *judgement, Error *error) {
    if (!judge_hits(audit->job, &claim, judgement, error)) return false;
    Point previous = claim.span.begin;
    for (size_t i = 0, next = audit->next_finding; i < judgement->findings.count; i++) {
        const Finding *found = &judgement->findings.items[i];
        if (!finding_is_factor(found) || point_before(found->at, previous)) continue;
        previous = found->at;
        StoredFinding *stored = job_audit_find(audit, found, &next);
        if (stored) stored->is_seen = true;
        if (!stored && !job_audit_has_smaller(audit, found->at))
            job_audit_fault(audit, "the factor at %s is in a result, but is not listed",
                            point_text(found->at).text);
    }
    return true;
}

static void pass_finding(JobAudit *audit, const StoredFinding *stored, Span unit, bool is_done) {
    if (is_done && stored->is_factor && !stored->is_seen)
        job_audit_fault(audit, "the unit %s left out the factor at %s", span_text(unit).text,
                        point_text(stored->at).text);
    if (stored->is_conclusion &&
        point_before(span_of_row(stored->at.row).begin, audit->last_unfinished))
        job_audit_fault(audit, "the conclusion at %s rests on work that is not done",
                        point_text(stored->at).text);
}

const AuditMethod AUDIT_OF_RINGERS = {take_finding, judge_unit, pass_finding, NULL};
