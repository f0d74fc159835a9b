// Deciding whether a tally is true.
#include "searches/judge.h"

#include "common/math/number.h"

static bool check_implied(const Job *job, Span span, const HitList *hits, Hit hit, Error *error) {
    const SearchHost *host = job->search->host;
    HitList implied = {0};
    bool ok = !host->implied || host->implied(job, hit, span, hits->count + 1, &implied, error);
    for (size_t i = 0; ok && i < implied.count; i++)
        ok = hits_contain(hits, implied.items[i]) ||
             FAIL(error, ERROR_INPUT, "a factor that its own hits show is missing");
    hits_clear(&implied);
    return ok;
}

static bool check_hit(const Job *job, Span span, const Tags *tags, const HitList *hits, Hit hit,
                      FindingList *findings, Error *error) {
    return job->search->host->verify(job, tags, hit, findings, error) &&
           (span_holds(span, hit.at) ||
            FAIL(error, ERROR_INPUT, "the hit at %s is outside the unit",
                 point_text(hit.at).text)) &&
           check_implied(job, span, hits, hit, error);
}

bool judge_hits(const Job *job, Span span, const Tags *tags, const HitList *hits,
                Judgement *judgement, Error *error) {
    *judgement = (Judgement){0};
    for (size_t i = 0; i < hits->count; i++) {
        if (check_hit(job, span, tags, hits, hits->items[i], &judgement->findings, error)) continue;
        if (error->kind != ERROR_INPUT) return false;
        if (!judgement->fault.kind) judgement->fault = *error;
    }
    return true;
}

bool judge_review(const Job *job, Review review, Judgement *judgement, Error *error) {
    review.findings = &judgement->findings;
    bool passes = job->search->host->review(job, &review, error);
    judgement->ringers += review.spot_checks;
    if (!passes && error->kind == ERROR_INPUT) judgement->fault = *error;
    return passes || error->kind == ERROR_INPUT;
}

void judge_ringers(Span span, const HitList *ringers, const HitList *hits, Judgement *judgement) {
    for (size_t i = 0; i < ringers->count; i++) {
        if (!span_holds(span, ringers->items[i].at)) continue;
        judgement->ringers++;
        if (!judgement->fault.kind && !hits_contain(hits, ringers->items[i]))
            error_set(&judgement->fault, ERROR_INPUT, "a ringer is missing");
    }
}

bool judge_tally(const Job *job, Span span, const Challenge *challenge, const Tally *tally,
                 Judgement *judgement, Error *error) {
    *judgement = (Judgement){0};
    Random random = challenge->random;
    if (job_is_reviewed(job)
            ? !judge_review(job, (Review){.span = span, .hits = &tally->hits, .random = &random},
                            judgement, error)
            : !judge_hits(job, span, &challenge->tags, &tally->hits, judgement, error))
        return false;
    Error *fault = &judgement->fault;
    u128 canary = 0;
    if (!fault->kind && !job->search->host->canary(job, span, &canary, error)) return false;
    if (!fault->kind && tally->canary != canary)
        error_set(fault, ERROR_INPUT, "the canary %s is wrong", number_text(tally->canary).text);
    judge_ringers(span, &challenge->ringers, &tally->hits, judgement);
    return true;
}
