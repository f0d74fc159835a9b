// Judging a result, deciding its outcome, and recording that in the ledger.
#include "server/rules/results.h"

#include <stdlib.h>
#include <string.h>

#include "server/ledger/credits.h"
#include "server/rules/reopening.h"
#include "server/rules/result_rules.h"
#include "server/rules/reuse.h"
#include "server/rules/standing.h"
#include "server/rules/trust.h"

enum { MOST_ANNOUNCED = 100 }; // The log lists at most this many findings of one result.

// Call it inside a transaction. It fails the transaction if the lease is not the caller's, or has
// had a different result.
static bool load_lease(Coordinator *coordinator, Submission *self) {
    challenge_clear(&self->lease.challenge);
    const char *key = self->result->lease.text;
    if (!ledger_lease_find(coordinator->ledger, &self->result->lease, &self->lease) ||
        self->lease.account != self->account || !self->lease.challenge.tags.width)
        coordinator_refuse(coordinator, ERROR_MISSING, "this ledger has no lease %s for this token",
                           key);
    else if (*self->lease.outcome.text && !key_equal(&self->lease.digest, &self->digest))
        coordinator_refuse(coordinator, ERROR_CONFLICT, "lease %s already has a different result",
                           key);
    else
        return true;
    return false;
}

static bool is_quarantined(Coordinator *coordinator, const LeaseRecord *lease) {
    return coordinator->config.quarantines &&
           *ledger_quarantine_of(coordinator->ledger, lease->worker).text;
}

// A divisor's list depends on the job's range and not on the scan's. One that is in the scan's
// range is in the job's too.
static bool restate_findings(Submission *self, Error *error) {
    const Job *job = self->owner;
    FindingList of_scan = self->judgement.findings, *of_job = &self->judgement.findings;
    *of_job = (FindingList){0};
    bool ok = true;
    for (const Finding *found = of_scan.items; ok && found < of_scan.items + of_scan.count; found++)
        ok = finding_is_factor(found)
                 ? findings_add(of_job,
                                (Finding){LIST_FACTORS, json_incref(found->entry), found->at,
                                          job->stops_at_factor},
                                error)
                 // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the job was loaded
                 : job->search->reuse->adopt(job, self->job, (Hit){found->at, 0}, of_job, error);
    findings_clear(&of_scan);
    return ok;
}

// A volunteer can keep any number of ended leases for a span, and answer them all from one scan. So
// a late result that can no longer count must cost little.
static bool is_too_late(Ledger *ledger, const LeaseRecord *lease) {
    if (lease->account == ACCOUNT_OPERATOR || ledger_lease_account(ledger, lease->id)) return false;
    if (lease->first_run) return ledger_second_runs_confirm(ledger, lease->first_run, lease->span);
    Span first = {lease->span.begin, point_next(lease->span.begin)};
    Unit unit;
    return ledger_unit_next(ledger, lease->job, &first, &unit) && unit.state == UNIT_DONE;
}

// Only the factors of a result that is too late are of any use.
static bool judge_late_hits(Submission *self, Error *error) {
    const Claim claim = {self->span, &self->lease.challenge.tags,
                         .hits = &self->result->tally.hits};
    bool ok =
        !self->rules->checks_late_hits || judge_hits(self->job, &claim, &self->judgement, error);
    self->judgement.fault.kind = ERROR_NONE;
    return ok && (!self->lease.scan || restate_findings(self, error));
}

static bool load_and_judge(Coordinator *coordinator, Submission *self, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    // A result that was sent before needs no job, which may be costly to load.
    if (load_lease(coordinator, self) && !*self->lease.outcome.text &&
        (self->owner = coordinator_job(coordinator, self->lease.job)))
        self->job =
            self->lease.scan ? coordinator_scan(coordinator, &self->lease) : job_share(self->owner);
    const bool is_barred = is_quarantined(coordinator, &self->lease);
    self->is_too_late = self->job && !is_barred && is_too_late(coordinator->ledger, &self->lease);
    self->is_unjudged = is_barred || self->is_too_late;
    // Copies of a result that are sent at once must not race each other with different spot checks.
    self->random = random_for(&coordinator->config.random, &self->result->lease);
    if (!ledger_end(coordinator->ledger, error)) return false;
    if (*self->lease.outcome.text) return true; // It gets the stored outcome.

    Span leased = self->lease.span;
    self->span = (Span){leased.begin, self->result->reached};
    if (point_before(self->span.end, leased.begin) || point_before(leased.end, self->span.end))
        return FAIL(error, ERROR_INPUT, "\"reached\" lies outside the lease");
    self->rules = result_rules(self->job);
    if (self->is_unjudged) return is_barred || judge_late_hits(self, error);
    if (self->rules->begin && !self->rules->begin(coordinator, self, error)) return false;
    self->lease.challenge.random = random_fork(&self->random);
    self->lease.challenge.is_for_stranger = self->account != ACCOUNT_OPERATOR;
    if (!judge_tally(self->job, self->span, &self->lease.challenge, &self->result->tally,
                     &self->judgement, error))
        return false;
    if (self->rules->note_matches && !self->judgement.fault.kind) self->rules->note_matches(self);
    return !self->lease.scan || restate_findings(self, error);
}

static void decide(LeaseRecord *lease, const char *outcome, const char *reason) {
    lease->outcome = text_of("%s", outcome);
    error_set(&lease->reason, ERROR_NONE, "%s", reason);
}

static bool is_prefix(const Submission *self) {
    return !point_equal(self->span.end, self->lease.span.end);
}

// A worker that stops early chooses where, so a prefix must bring its own proof. A volunteer's
// second run is not run again in its turn, so a part of one needs a full proof.
static bool is_proven(const Submission *self) {
    Proof least = self->account == ACCOUNT_OPERATOR ? PROOF_PARTIAL
                  : self->lease.first_run           ? PROOF_FULL
                                                    : PROOF_MOST;
    return !is_prefix(self) || self->rules->proof(self) >= least;
}

// A second run whose first was withdrawn meanwhile may take its place.
static bool count_span(JobProgress *progress, Submission *self) {
    LeaseRecord *lease = &self->lease;
    if (lease->first_run &&
        progress_confirm(progress, self->span, lease->first_run, job_work(self->job, self->span)))
        return true;
    if ((self->is_late || lease->first_run) &&
        reuse_is_done_already(progress->ledger, progress->job, self->job, progress->id, self->span))
        return false;
    if (!progress_complete(progress, self->span, lease, self->result->tally.canary)) return false;
    lease->first_run = 0;
    progress->totals.units_unchecked += self->rules->proof(self) == PROOF_NONE;
    return true;
}

// Decides the outcome, and returns true if the result is accepted.
static bool decide_outcome(Coordinator *coordinator, JobProgress *progress, Submission *self) {
    LeaseRecord *lease = &self->lease;
    Error *fault = &self->judgement.fault;
    if (!self->is_unjudged && !fault->kind &&
        !trust_has_known_factors(progress, self->job, self->span, &self->judgement.findings))
        error_set(fault, ERROR_INPUT, "a known factor is missing");
    lease->failed = !self->is_unjudged && (fault->kind || *self->result->failure.text);
    if (fault->kind) {
        decide(lease, "rejected", fault->message);
        progress->totals.units_rejected++;
    } else if (*self->result->failure.text || span_is_empty(self->span)) {
        decide(lease, "released", self->result->failure.text);
    } else if ((self->is_unjudged && !self->is_too_late) || is_quarantined(coordinator, lease)) {
        decide(lease, "unproven", "this worker is quarantined");
    } else if (!self->is_too_late && !is_proven(self)) {
        decide(lease, "unproven", "too little of the unit was done to check it");
    } else if (self->is_too_late || lease->is_void || !count_span(progress, self)) {
        decide(lease, "superseded",
               "part of the unit is done already, given to someone else, or no longer needed");
    } else {
        decide(lease, "accepted", "");
        progress->totals.ringers_found += (int64_t)self->judgement.tests;
        lease->work = job_work(self->job, self->span);
        return true;
    }
    return false;
}

// A second run that has taken its first run's place is weak too, if the first chose half its
// ringers.
static void note_success(Coordinator *coordinator, const Submission *self, int64_t first_run) {
    Ledger *ledger = coordinator->ledger;
    const LeaseRecord *lease = &self->lease;
    const bool lacks_tests = self->rules->proof(self) < PROOF_FULL && self->result->tally.canary,
               is_weak = lacks_tests || (first_run && self->rules->follow);
    ledger_strike(ledger, lease->account, lease->worker, false);
    standing_note_success(coordinator, self->job, lease,
                          &(Evidence){self->span, is_weak, self->matches});
    if (lacks_tests && is_prefix(self) && self->account != ACCOUNT_OPERATOR)
        ledger_weak_prefix_add(ledger, lease->job, lease->id);
    AcceptedResult first;
    if (lease->first_run && ledger_run_find(ledger, lease->first_run, &first) &&
        ledger_second_runs_confirm(ledger, first.lease, first.span))
        ledger_weak_prefix_remove(ledger, first.job, first.lease);
    ledger_run_credit(ledger, lease->id);
}

static void apply_result(Coordinator *coordinator, JobProgress *progress, Submission *self) {
    LeaseRecord *lease = &self->lease;
    const int64_t first_run = lease->first_run;
    progress->finder.worker = lease->worker, progress->leaves_tails_open = lease->scan;
    self->is_late = !ledger_lease_end(progress->ledger, lease->id);
    progress_refute(progress, &self->judgement.findings);
    trust_expose(coordinator, progress, &self->judgement.findings);
    bool is_accepted = decide_outcome(coordinator, progress, self);
    if (self->rules->note_size) self->rules->note_size(progress, self);
    lease->digest = self->digest;
    ledger_lease_record(progress->ledger, lease, self->result);
    if (lease->failed) trust_note_failure(coordinator, progress, lease, self->judgement.fault.kind);
    if (is_accepted) note_success(coordinator, self, first_run);
    // A true factor is kept whatever the outcome. Provisional findings count only with their unit.
    progress_add_findings(progress, &self->judgement.findings);
    if (!is_accepted || lease->first_run) return;
    progress_add_provisional(progress, &self->judgement.provisional);
    cross_check_conclude(coordinator, progress, &self->cross_check);
}

static void announce(const Log *log, const Submission *self, const JobProgress *progress,
                     bool was_finished) {
    long long job = progress->id;
    if (self->lease.failed)
        log_line(log, LOG_WARNING, "job %lld: a unit failed on worker %lld: %s", job,
                 (long long)self->lease.worker, self->lease.reason.message);
    size_t count = progress->news.count;
    for (size_t i = 0; i < LESSER(count, MOST_ANNOUNCED); i++) {
        char *entry = wire_dump(progress->news.items[i].entry);
        if (entry)
            log_line(log, LOG_INFO, "job %lld: new in %s: %s", job, progress->news.items[i].list,
                     entry);
        free(entry);
    }
    if (count > MOST_ANNOUNCED)
        log_line(log, LOG_INFO, "job %lld: and %zu more", job, count - MOST_ANNOUNCED);
    if (progress->totals.finished && !was_finished)
        log_line(log, LOG_INFO, "job %lld is complete", job);
}

// A result bears on more than its own unit: on other results that it shows to be false, on the jobs
// that relied on whatever it has had withdrawn, and on the rest of its span.
static void follow_up(Coordinator *coordinator, const Submission *self, JobProgress *progress) {
    if (!self->owner->search->reuse) return;
    trust_expose_donors(coordinator, self->owner, progress->id, self->span,
                        &self->judgement.findings);
    reliances_follow_up(coordinator);
    if (!self->lease.scan || strcmp(self->lease.outcome.text, "accepted") != 0) return;
    reuse_after_result(coordinator, self->owner, progress->id, self->span);
    progress->totals = ledger_job_totals(coordinator->ledger, progress->id);
}

// Records the outcome and returns the reply. If the result must first be compared with others, it
// records nothing and sets `*has_peers`.
static json_t *record(Coordinator *coordinator, Submission *self, Moment now, bool *has_peers,
                      Error *error) {
    ledger_begin(coordinator->ledger, now);
    // The lease is loaded again, since the same result may have come in twice at once.
    bool is_new = load_lease(coordinator, self) && !*self->lease.outcome.text;
    JobProgress progress = progress_open(coordinator->ledger, self->owner, self->lease.job);
    bool was_finished = progress.totals.finished;
    *has_peers =
        is_new && !self->is_unjudged && !self->rules->is_ready(coordinator, &progress, self);
    if (is_new) {
        if (!*has_peers) apply_result(coordinator, &progress, self);
        progress_close(&progress);
        follow_up(coordinator, self, &progress);
    }
    json_t *summary = self->result->wants_summary && !*has_peers
                          ? ledger_report_result(coordinator->ledger, self->lease.id)
                          : NULL;
    json_t *reply =
        coordinator_commit(coordinator,
                           json_pack("{s:s, s:s, s:s, s:o*}", "lease", self->result->lease.text,
                                     "outcome", self->lease.outcome.text, "reason",
                                     self->lease.reason.message, "summary", summary),
                           error);
    if (reply && is_new && !*has_peers)
        announce(&coordinator->config.log, self, &progress, was_finished);
    findings_clear(&progress.news);
    return reply;
}

// The peers may change while they are examined, and then it takes another round.
static json_t *record_among_peers(Coordinator *coordinator, Submission *self, Moment now,
                                  Error *error) {
    for (bool has_peers;;) {
        json_t *reply = record(coordinator, self, now, &has_peers, error);
        if (!reply || !has_peers) return reply;
        json_decref(reply);
        if (!cross_check_examine(&self->cross_check, self->job, self->span,
                                 &self->result->tally.hits, &self->random, &self->judgement, error))
            return NULL;
    }
}

json_t *results_take(Coordinator *coordinator, int64_t account, const Result *result, Moment now,
                     Error *error) {
    Submission self = {.account = account, .result = result};
    const bool had_recalls = flag_is_raised(&coordinator->has_recalls);
    json_t *reply =
        result_digest(result, &self.digest, error) && load_and_judge(coordinator, &self, now, error)
            ? record_among_peers(coordinator, &self, now, error)
            : NULL;
    if (self.rules && self.rules->end) self.rules->end(coordinator, &self);
    cross_check_clear(&self.cross_check);
    judgement_clear(&self.judgement);
    challenge_clear(&self.lease.challenge);
    job_close(self.job), job_close(self.owner);
    // A recall that this result has ordered is begun at once. The rest is left to the ticks.
    if (!had_recalls) recall_advance(coordinator, now);
    return reply;
}
