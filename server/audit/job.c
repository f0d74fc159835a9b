// The audit of one job: its findings come first, and then its units in order.
#include "server/audit/job.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "common/math/primes.h"
#include "common/protocol/message.h"
#include "searches/judge.h"

enum { LONGEST_RUN = 4096 };

PRINTF_LIKE(2, 3) static void fault(JobAudit *audit, const char *format, ...) {
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    Error line;
    error_set(&line, ERROR_INPUT, "job %lld: %s", (long long)audit->id, what);
    audit->report(line.message);
    audit->counts->faults++;
}

static bool digest_of(const json_t *entry, Key *digest, Error *error) {
    char *text = wire_dump(entry);
    if (!text) return FAIL(error, ERROR_INPUT, "\"entry\" is missing");
    *digest = key_digest(text);
    free(text);
    return true;
}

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
          (mpz_cmp_ui(divisor, 1) <= 0 || search->divides(number, divisor, &divides, &error))))
        fault(audit, "the factor at %s cannot be read: %s", point_text(at).text, error.message);
    else if (!divides || (is_prime && !prime_test_mpz(divisor)))
        fault(audit, "%s is not a prime factor of %s", text_excerpt(factor).text,
              text_excerpt(number).text);
    mpz_clear(divisor);
    audit->counts->factors++;
}

// Whether the search itself makes this finding at this point. A conclusion is asked for as if its
// row had no divisor; that is checked apart.
static bool is_genuine(const Job *job, const Listed *listed, bool ends_row, const json_t *entry) {
    const SearchHost *host = job->search->host;
    FindingList made = {0};
    Error ignored;
    Point milestone;
    if (!listed->is_conclusion)
        host->verify(job, &(Tags){.width = 64}, (Hit){listed->at, 0}, &made, &ignored);
    else if (host->milestone && host->milestone(job, listed->at, &milestone))
        host->conclude(job, milestone, &(HitList){0}, &made, &ignored);
    bool is_made = false;
    for (const Finding *found = made.items; found < made.items + made.count; found++)
        is_made |= point_equal(found->at, listed->at) && found->ends_row == ends_row &&
                   json_equal(found->entry, entry);
    findings_clear(&made);
    return is_made;
}

static void check_columns(JobAudit *audit, Point at, const char *list, const json_t *record) {
    const Search *search = audit->job->search;
    const json_t *columns = json_object_get(record, "columns");
    if (!columns) return;
    json_t *truth =
        search->tabulate ? search->tabulate(at, list, json_object_get(record, "entry")) : NULL;
    if (!json_equal(truth, columns))
        fault(audit, "the columns of the finding at %s are wrong", point_text(at).text);
    json_decref(truth);
}

bool job_audit_finding(JobAudit *audit, const json_t *record, Error *error) {
    Listed listed = {0};
    const char *list;
    const json_t *entry = json_object_get(record, "entry");
    if (!wire_point(record, "at", &listed.at, error) ||
        !wire_string(record, "list", &list, error) || !digest_of(entry, &listed.entry, error))
        return false;
    size_t count = audit->findings.count;
    if (count && point_before(listed.at, audit->findings.items[count - 1].at))
        return FAIL(error, ERROR_INPUT, "the findings are out of order");
    check_columns(audit, listed.at, list, record);
    listed.list = key_digest(list);
    // A review makes such a finding again, when its unit comes.
    if (job_is_reviewed(audit->job))
        return LIST_PUSH(&audit->findings, listed) || FAIL_MEMORY(error);
    listed.is_factor = !strcmp(list, LIST_FACTORS);
    listed.is_conclusion = !listed.is_factor && strcmp(list, LIST_OTHER_FACTORS) != 0;
    audit->found.factors += listed.is_factor;
    if (!listed.is_conclusion) recompute_divisor(audit, entry, listed.at, listed.is_factor);

    Span tail = {point_next(listed.at), span_of_row(listed.at.row).end};
    bool is_in_tail =
        audit->tails.count && span_holds(audit->tails.items[audit->tails.count - 1], listed.at);
    bool ends_row = json_is_true(json_object_get(record, "ends_row"));
    if ((listed.is_factor || listed.is_conclusion || ends_row) &&
        !is_genuine(audit->job, &listed, ends_row, entry))
        fault(audit, "the finding at %s is not what the search finds there",
              point_text(listed.at).text);
    const Listed *before = count ? &audit->findings.items[count - 1] : NULL;
    if (before && before->at.row == listed.at.row && before->is_conclusion != listed.is_conclusion)
        fault(audit, "the number at %s has both a divisor and a conclusion",
              point_text(listed.at).text);
    ends_row &= !is_in_tail;
    return (LIST_PUSH(&audit->findings, listed) && (!ends_row || LIST_PUSH(&audit->tails, tail))) ||
           FAIL_MEMORY(error);
}

static bool true_canary(const JobAudit *audit, Span span, u128 *canary, Error *error) {
    return audit->job->search->host->canary(audit->job, span, canary, error);
}

// Halves a run whose sum is wrong until the units at fault are found.
// NOLINTNEXTLINE(misc-no-recursion): twelve levels deep
static bool check_run(JobAudit *audit, const struct Counted *units, size_t count, Error *error) {
    if (!count) return true;
    u128 claimed = 0, truth;
    for (size_t i = 0; i < count; i++) claimed += units[i].canary;
    Span span = {units[0].span.begin, units[count - 1].span.end};
    if (!true_canary(audit, span, &truth, error)) return false;
    if (claimed == truth) return true;
    if (count > 1)
        return check_run(audit, units, count / 2, error) &&
               check_run(audit, units + count / 2, count - count / 2, error);
    fault(audit, "the unit %s has the canary %s, not %s", span_text(span).text,
          number_text(claimed).text, number_text(truth).text);
    return true;
}

static bool end_run(JobAudit *audit, Error *error) {
    size_t count = audit->run.count;
    audit->run.count = 0;
    return check_run(audit, audit->run.items, count, error);
}

// What lies in the tail of a row is no part of the job's canary.
static bool add_canary(JobAudit *audit, Span span, u128 canary, Error *error) {
    size_t count = audit->run.count;
    bool goes_on = count && count < LONGEST_RUN &&
                   point_equal(audit->run.items[count - 1].span.end, span.begin);
    if (!goes_on && !end_run(audit, error)) return false;
    audit->found.canary += canary;
    for (size_t i = audit->next_tail;
         i < audit->tails.count && point_before(audit->tails.items[i].begin, span.end); i++) {
        u128 dropped;
        if (!true_canary(audit, span_overlap(span, audit->tails.items[i]), &dropped, error))
            return false;
        audit->found.canary -= dropped;
    }
    return LIST_PUSH(&audit->run, ((struct Counted){span, canary})) || FAIL_MEMORY(error);
}

// Each factor of the unit's hits must be stored, and all that a review finds.
// They ascend, but for the parts of composites.
static bool match_findings(JobAudit *audit, Span span, const FindingList *findings, Error *error) {
    Listed *first = audit->findings.items + audit->next_finding,
           *end = audit->findings.items + audit->findings.count;
    bool is_reviewed = job_is_reviewed(audit->job);
    Point previous = span.begin;
    for (const Finding *found = findings->items; found < findings->items + findings->count;
         found++) {
        if (!(is_reviewed || finding_is_factor(found)) || point_before(found->at, previous))
            continue;
        previous = found->at;
        Key digest, list = key_digest(found->list);
        if (!digest_of(found->entry, &digest, error)) return false;
        while (first < end && point_before(first->at, found->at)) first++;
        if (first < end && point_equal(first->at, found->at) && key_equal(&first->entry, &digest) &&
            (!is_reviewed || key_equal(&first->list, &list)))
            first->is_seen = true;
        else
            fault(audit, "the %s at %s is in a result, but is not listed",
                  is_reviewed ? "finding" : "factor", point_text(found->at).text);
    }
    return true;
}

static bool keep_row(JobAudit *audit, const HitList *hits, uint64_t row, Error *error) {
    for (const Hit *hit = hits->items; hit < hits->items + hits->count; hit++)
        if (hit->at.row == row && !hits_add(&audit->row, *hit, error)) return false;
    return true;
}

// A row that began in earlier units is reviewed whole with the unit that ends it.
static bool review_hits(JobAudit *audit, Span span, const HitList *hits, Judgement *judgement,
                        Error *error) {
    Review review = {.span = span_of_row(span.begin.row),
                     .hits = &audit->row,
                     .random = &audit->random,
                     .is_audit = true};
    if (span.begin.column && !keep_row(audit, hits, span.begin.row, error)) return false;
    bool ends_row = span.begin.column && span.end.row > span.begin.row;
    if (ends_row && !point_before(review.span.begin, audit->last_unfinished) &&
        !judge_review(audit->job, review, judgement, error))
        return false;
    if (ends_row || !span.begin.column) {
        hits_clear(&audit->row);
        if (!keep_row(audit, hits, span.end.row, error)) return false;
    }
    review.span = span, review.hits = hits;
    return judge_review(audit->job, review, judgement, error);
}

static bool check_result(JobAudit *audit, Span span, const json_t *record, Error *error) {
    Tags tags;
    Tally tally = {0};
    HitList ringers = {0};
    Judgement judgement = {0};
    bool ok = wire_tags(record, "tags", &tags, error) &&
              wire_decimal(record, "canary", &tally.canary, error) &&
              wire_hits(record, "hits", RESULT_MAX_HITS, &tally.hits, error) &&
              (!json_object_get(record, "ringers") ||
               wire_hits(record, "ringers", SIZE_MAX, &ringers, error)) &&
              (job_is_reviewed(audit->job)
                   ? review_hits(audit, span, &tally.hits, &judgement, error)
                   : judge_hits(audit->job, span, &tags, &tally.hits, &judgement, error)) &&
              match_findings(audit, span, &judgement.findings, error) &&
              add_canary(audit, span, tally.canary, error);
    judge_ringers(span, &ringers, &tally.hits, &judgement);
    if (ok && judgement.fault.kind)
        fault(audit, "in the unit %s, %s", span_text(span).text, judgement.fault.message);
    audit->counts->units++, audit->counts->hits += tally.hits.count;
    audit->found.units++;
    findings_clear(&judgement.findings);
    hits_clear(&ringers);
    tally_clear(&tally);
    return ok;
}

// Skipped spans of rows that follow each other are stored as one.
static void check_skipped(JobAudit *audit, Span span) {
    Point at = span.begin;
    for (size_t i = audit->next_tail;
         i < audit->tails.count && span_holds(audit->tails.items[i], at); i++)
        at = audit->tails.items[i].end;
    if (point_before(at, span.end))
        fault(audit, "%s is skipped, but no finding ends it", span_text(span).text);
}

static void pass_findings(JobAudit *audit, Span span, bool is_done) {
    for (; audit->next_finding < audit->findings.count; audit->next_finding++) {
        const Listed *listed = &audit->findings.items[audit->next_finding];
        if (!point_before(listed->at, span.end)) break;
        if (is_done && listed->is_factor && !listed->is_seen)
            fault(audit, "the unit %s left out the factor at %s", span_text(span).text,
                  point_text(listed->at).text);
        if (job_is_reviewed(audit->job) && !listed->is_seen)
            fault(audit, "the finding at %s does not follow from the results",
                  point_text(listed->at).text);
        if (listed->is_conclusion &&
            point_before(span_of_row(listed->at.row).begin, audit->last_unfinished))
            fault(audit, "the conclusion at %s rests on work that is not done",
                  point_text(listed->at).text);
    }
}

static void check_joint(JobAudit *audit, Point begin) {
    if (point_equal(begin, audit->reached)) return;
    Span between = {point_lesser(begin, audit->reached), point_greater(begin, audit->reached)};
    fault(audit, "its units %s from %s",
          point_before(begin, audit->reached) ? "overlap" : "leave a gap", span_text(between).text);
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
        return fault(audit, "the unit %s is no part of it", span_text(span).text), true;
    check_joint(audit, span.begin);
    audit->reached = span.end;
    while (audit->next_tail < audit->tails.count &&
           !point_before(span.begin, audit->tails.items[audit->next_tail].end))
        audit->next_tail++;
    bool is_done = !strcmp(state, "done");
    if (is_done && !check_result(audit, span, record, error)) return false;
    if (!strcmp(state, "skipped"))
        check_skipped(audit, span);
    else if (!is_done)
        audit->found.is_complete = false, audit->last_unfinished = span.end,
        hits_clear(&audit->row);
    pass_findings(audit, span, is_done);
    return true;
}

bool job_audit_finish(JobAudit *audit, Error *error) {
    if (!end_run(audit, error)) return false;
    check_joint(audit, audit->job->line.end);
    if (job_is_reviewed(audit->job))
        pass_findings(audit, (Span){audit->reached, {UINT64_MAX, ~(u128)0}}, false);
    const struct JobClaims *claimed = &audit->claimed, *found = &audit->found;
    if (claimed->is_complete && !found->is_complete)
        fault(audit, "it is marked complete, but is not");
    if (claimed->canary != found->canary)
        fault(audit, "its canary is %s, but its units add up to %s",
              number_text(claimed->canary).text, number_text(found->canary).text);
    if (claimed->units != found->units || claimed->factors != found->factors)
        fault(audit, "it counts %lld done units and %lld factors, but has %lld and %lld",
              (long long)claimed->units, (long long)claimed->factors, (long long)found->units,
              (long long)found->factors);
    return true;
}

void job_audit_clear(JobAudit *audit) {
    job_close(audit->job);
    free(audit->findings.items);
    free(audit->tails.items);
    free(audit->run.items);
    hits_clear(&audit->row);
    *audit = (JobAudit){0};
}
