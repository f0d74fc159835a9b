// Deciding whether a tally is true. The coordinator and the worker's self-test both use this.
#pragma once

#include "searches/search.h"

typedef struct {
    Error fault;          // the first thing wrong; its kind is ERROR_NONE if nothing is
    size_t ringers;       // how many the span holds; or else its spot checks
    FindingList findings; // what the correct hits prove, even if others were wrong
} Judgement;

// Checks every hit, the canary and the ringers inside `span`. The fault never names a ringer.
// False only if the checking itself failed. The caller clears the findings either way.
bool judge_tally(const Job *job, Span span, const Challenge *challenge, const Tally *tally,
                 Judgement *judgement, Error *error);

// The first and the last part of that, for a caller that checks the canary in its own way.
bool judge_hits(const Job *job, Span span, const Tags *tags, const HitList *hits,
                Judgement *judgement, Error *error);

// In place of judge_hits, for a search with `review`. It adds to the judgement.
bool judge_review(const Job *job, Review review, Judgement *judgement, Error *error);
void judge_ringers(Span span, const HitList *ringers, const HitList *hits, Judgement *judgement);
