// Deciding whether a tally is true. The coordinator, the audit and the worker's self-test all judge
// with these functions. Each returns false only if the checking itself failed: what is wrong with
// the tally goes into the judgement's fault, which never gives a ringer away.
#pragma once

#include "searches/search.h"

// Starts a judgement, and checks the hits, the canary and the ringers inside `span`. The caller
// clears the judgement, whatever happens.
bool judge_tally(const Job *job, Span span, const Challenge *challenge, const Tally *tally,
                 Judgement *judgement, Error *error);

// These are the first and last steps of judge_tally, for a caller that checks the canary in its own
// way. They add to a judgement.
bool judge_hits(const Job *job, const Claim *claim, Judgement *judgement, Error *error);
void judge_ringers(Span span, const HitList *ringers, const HitList *hits, Judgement *judgement);

void judgement_clear(Judgement *judgement);
