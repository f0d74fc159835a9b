// Checking by ringers: the search draws the challenge, and every hit of a result is recomputed.
#include "searches/search.h"

static bool challenge(const Job *job, Span span, Random *random, Challenge *drawn, Error *error) {
    return job->search->ringers->draw(job, span, random, drawn, error);
}

static bool has_implied_factors(const Job *job, const Claim *claim, Hit hit, Error *error) {
    const SearchWindow *window = job->search->window;
    HitList implied = {0};
    bool ok =
        !window || window->implied(job, hit, claim->span, claim->hits->count + 1, &implied, error);
    for (size_t i = 0; ok && i < implied.count; i++)
        ok = hits_contain(claim->hits, implied.items[i]) ||
             FAIL(error, ERROR_INPUT, "a factor that its own hits show is missing");
    hits_clear(&implied);
    return ok;
}

static bool check_hit(const Job *job, const Claim *claim, Hit hit, FindingList *findings,
                      Error *error) {
    return job->search->ringers->verify(job, claim->tags, hit, findings, error) &&
           (span_holds(claim->span, hit.at) ||
            FAIL(error, ERROR_INPUT, "the hit at %s is outside the unit",
                 point_text(hit.at).text)) &&
           has_implied_factors(job, claim, hit, error);
}

// The hits after a wrong one are checked too, since a true factor among them is worth keeping. A
// result that is full of wrong hits costs nothing to make up, so it must cost little to reject.
static bool judge_hits(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    const int most_wrong = 16;
    int wrong = 0;
    for (size_t i = 0; i < claim->hits->count && wrong < most_wrong; i++) {
        if (check_hit(job, claim, claim->hits->items[i], &judgement->findings, error)) continue;
        if (error->kind != ERROR_INPUT) return false;
        if (!wrong++) judgement->fault = *error;
    }
    return true;
}

const CheckMethod CHECK_BY_RINGERS = {CHECK_KIND_RINGERS, "ringer", "found", challenge, judge_hits};
