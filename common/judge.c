// Deciding whether a tally is true.
#include "common/judge.h"

#include "common/number.h"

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

bool judge_tally(const Job *job, Span span, const Challenge *challenge, const Tally *tally,
                 Judgement *judgement, Error *error) {
    *judgement = (Judgement){0};
    Error *fault = &judgement->fault;
    for (size_t i = 0; i < tally->hits.count; i++) {
        if (check_hit(job, span, &challenge->tags, &tally->hits, tally->hits.items[i],
                      &judgement->findings, error))
            continue;
        if (error->kind != ERROR_INPUT) return false;
        if (!fault->kind) *fault = *error;
    }
    u128 canary = 0;
    if (!fault->kind && !job->search->host->canary(job, span, &canary, error)) return false;
    if (!fault->kind && tally->canary != canary)
        error_set(fault, ERROR_INPUT, "the canary %s is wrong", number_text(tally->canary).text);
    for (size_t i = 0; i < challenge->ringers.count; i++) {
        Hit ringer = challenge->ringers.items[i];
        if (!span_holds(span, ringer.at)) continue;
        judgement->ringers++;
        if (!fault->kind && !hits_contain(&tally->hits, ringer))
            error_set(fault, ERROR_INPUT, "a ringer is missing");
    }
    return true;
}
