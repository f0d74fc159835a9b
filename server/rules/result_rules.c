// What the coordinator does differently for a result with ringers and for one that is reviewed.
#include "server/rules/result_rules.h"

#include "server/rules/trust.h"

// A span with this many ringers has a partial proof, or most of one.
enum { PARTIAL_RINGERS = 4, MOST_RINGERS = 8 };

// Some jobs have far more hits than their search can foresee. A worker then hands in prefixes that
// are too short to check, and would do so for ever if the units did not shrink.
static void limit_unit_size(const JobProgress *progress, const Submission *self) {
    size_t hits = self->result->tally.hits.count;
    if (self->is_unjudged || self->judgement.fault.kind || span_is_empty(self->span)) return;
    double work = job_work(self->job, self->span);
    ledger_job_note_work_limit(progress->ledger, progress->id, self->account,
                               work * RESULT_MAX_HITS / 2 / (double)(hits + 1),
                               hits >= RESULT_MAX_HITS / 5);
}

static Proof proof_by_ringers(const Submission *self) {
    size_t ringers = self->judgement.tests;
    if (self->lease.challenge.exhaustive || ringers >= FULL_RINGERS) return PROOF_FULL;
    if (ringers >= MOST_RINGERS) return PROOF_MOST;
    return ringers >= PARTIAL_RINGERS ? PROOF_PARTIAL : ringers ? PROOF_SLIGHT : PROOF_NONE;
}

// Some of a second run's ringers are chance matches of the first, so its count would be low.
static void count_matches(Submission *self) {
    const Challenge *challenge = &self->lease.challenge;
    if (self->lease.first_run || challenge->exhaustive) return;
    self->matches = matches_by_chance(self->job, self->span, &challenge->tags, &self->result->tally,
                                      self->judgement.tests);
}

// A factor is a match too. Factors are compared first, so that a hidden one is named as such.
static bool compare_with_first_run(Coordinator *coordinator, JobProgress *progress,
                                   Submission *self) {
    AcceptedResult run;
    if (self->judgement.fault.kind || !self->lease.first_run ||
        !ledger_run_find(progress->ledger, self->lease.first_run, &run))
        return true;
    FirstRun first = {.tags = ledger_lease_tags(progress->ledger, run.lease)};
    ledger_lease_hits(progress->ledger, run.lease, self->span, &first.hits);
    trust_expose(coordinator, progress, &self->judgement.findings);
    if (matches_refute(self->job, &first, &self->result->tally.hits) &&
        ledger_run_find(progress->ledger, run.lease, &run))
        trust_convict(coordinator, progress, &run,
                      text_of("it left out a match in job %lld", (long long)progress->id).text);
    hits_clear(&first.hits);
    return true;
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

// Spot checks are drawn after the worker has chosen where to stop, so a prefix is tested as well as
// a whole unit. One with nothing to check would only let a volunteer earn credit for no work.
static Proof proof_by_review(const Submission *self) {
    return self->result->tally.hits.count ? PROOF_FULL : PROOF_PARTIAL;
}

static bool is_cross_checked(Coordinator *coordinator, JobProgress *progress, Submission *self) {
    return cross_check_gather(coordinator, progress, &self->lease, self->span, &self->judgement,
                              &self->cross_check);
}

const ResultRules *result_rules(const Job *job) {
    static const ResultRules rules[CHECK_KIND_COUNT] = {
        [CHECK_KIND_RINGERS] = {.checks_late_hits = true,
                                .note_matches = count_matches,
                                .proof = proof_by_ringers,
                                .is_ready = compare_with_first_run,
                                .follow = matches_keep_tags,
                                .note_size = limit_unit_size},
        [CHECK_KIND_REVIEW] = {.begin = begin_review,
                               .end = end_review,
                               .proof = proof_by_review,
                               .is_ready = is_cross_checked},
    };
    return &rules[job->search->method->kind];
}
