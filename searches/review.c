// Checking by review: a lease has no ringers, and the search makes spot checks on the result.
#include "searches/search.h"

static bool challenge(const Job *job, Span span, Random *random, Challenge *drawn, Error *error) {
    (void)job, (void)span, (void)error;
    *drawn = challenge_begin(0);
    drawn->random = random_fork(random);
    return true;
}

static bool judge_hits(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    bool passes = job->search->review->check(job, claim, judgement, error);
    if (!passes && error->kind == ERROR_INPUT) judgement->fault = *error;
    return passes || error->kind == ERROR_INPUT;
}

const CheckMethod CHECK_BY_REVIEW = {CHECK_KIND_REVIEW, "spot check", "passed", challenge,
                                     judge_hits};
