// Checking a tally's hits, canary and ringers.
#include "searches/judge.h"

#include "common/math/number.h"

bool judge_hits(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    return job->search->method->judge_hits(job, claim, judgement, error);
}

void judge_ringers(Span span, const HitList *ringers, const HitList *hits, Judgement *judgement) {
    for (size_t i = 0; i < ringers->count; i++) {
        if (!span_holds(span, ringers->items[i].at)) continue;
        judgement->tests++;
        if (!judgement->fault.kind && !hits_contain(hits, ringers->items[i]))
            error_set(&judgement->fault, ERROR_INPUT, "a ringer is missing");
    }
}

bool judge_tally(const Job *job, Span span, const Challenge *challenge, const Tally *tally,
                 Judgement *judgement, Error *error) {
    *judgement = (Judgement){0};
    Random random = challenge->random;
    const Claim claim = {span, &challenge->tags, &tally->hits, &random,
                         .is_from_stranger = challenge->is_for_stranger};
    if (!judge_hits(job, &claim, judgement, error)) return false;
    judge_ringers(span, &challenge->ringers, &tally->hits, judgement);
    // The canary comes last, since it may take seconds to work out.
    if (judgement->fault.kind) return true;
    u128 canary = 0;
    if (!job_canary(job, span, &canary, error)) return false;
    if (tally->canary != canary)
        error_set(&judgement->fault, ERROR_INPUT, "the canary %s is wrong",
                  number_text(tally->canary).text);
    return true;
}

void judgement_clear(Judgement *judgement) {
    findings_clear(&judgement->findings);
    findings_clear(&judgement->provisional);
}
