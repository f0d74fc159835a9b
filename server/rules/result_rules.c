// What the coordinator does differently for a result with ringers and for one that is reviewed.
#include "server/rules/result_rules.h"

// Some jobs have far more hits than their search can foresee. A worker then hands in prefixes that
// are too short to check, and would do so for ever if the units did not shrink.
static void limit_unit_size(const JobProgress *progress, const Submission *self) {
    size_t hits = self->result->tally.hits.count;
    if (self->judgement.fault.kind || span_is_empty(self->span)) return;
    double work = job_work(self->job, self->span);
    ledger_job_note_work_limit(progress->ledger, progress->id,
                               work * RESULT_MAX_HITS / 2 / (double)(hits + 1),
                               hits >= RESULT_MAX_HITS / 5);
}

static bool has_ringers(const Submission *self, size_t least) {
    return self->lease.challenge.exhaustive || self->judgement.tests >= least;
}

// A review can take minutes, and the worker sends its result again each time that it tires of
// waiting. Reviewing those copies too would use up the threads that all results share.
static bool begin_review(Coordinator *coordinator, Submission *self, Error *error) {
    pthread_mutex_lock(&coordinator->reviewing_lock);
    const Reviewing *other = coordinator->reviewing;
    while (other && !key_equal(&other->lease, &self->result->lease)) other = other->next;
    if (!other) {
        self->reviewing = (Reviewing){self->result->lease, coordinator->reviewing};
        coordinator->reviewing = &self->reviewing;
    }
    pthread_mutex_unlock(&coordinator->reviewing_lock);
    return !other || FAIL(error, ERROR_NETWORK, "this result is still being checked: ask again");
}

// It does nothing if this submission began no review.
static void end_review(Coordinator *coordinator, const Submission *self) {
    pthread_mutex_lock(&coordinator->reviewing_lock);
    Reviewing **place = &coordinator->reviewing;
    while (*place && *place != &self->reviewing) place = &(*place)->next;
    if (*place) *place = self->reviewing.next;
    pthread_mutex_unlock(&coordinator->reviewing_lock);
}

// Spot checks are drawn after the worker has chosen where to stop, so any span is tested.
static bool has_spot_checks(const Submission *self, size_t least) {
    (void)self, (void)least;
    return true;
}

static bool is_cross_checked(Coordinator *coordinator, JobProgress *progress, Submission *self) {
    return cross_check_gather(coordinator, progress, &self->lease, self->span, &self->judgement,
                              &self->cross_check);
}

const ResultRules *result_rules(const Job *job) {
    static const ResultRules rules[CHECK_KIND_COUNT] = {
        [CHECK_KIND_RINGERS] = {.is_tested = has_ringers, .note_size = limit_unit_size},
        [CHECK_KIND_REVIEW] = {.begin = begin_review,
                               .end = end_review,
                               .is_tested = has_spot_checks,
                               .is_ready = is_cross_checked},
    };
    return &rules[job->search->method->kind];
}
