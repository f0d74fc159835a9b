// Taking in a result: judging it away from the ledger's lock, then recording the outcome.
#include <stdlib.h>

#include "searches/judge.h"
#include "server/rules/cross_check.h"
#include "server/rules/trust.h"

// A worker that stops early chooses where, so its prefix counts only if it holds this many ringers.
enum { PREFIX_RINGERS = 4 };

enum { MOST_ANNOUNCED = 100 }; // findings of one result in the log

typedef struct {
    int64_t account;
    Result result;
    Key digest;
    LeaseRecord lease;
    Job *job;
    Span span; // the part of the lease that the result covers
    Judgement judgement;
    Random random; // for spot checks
    Peers peers;
    Reviewing reviewing;
} Case;

// A review can take minutes, and the worker sends its result again each time that it tires of
// waiting. Reviewing those copies too would use up the threads that all results share.
static bool begin_review(Coordinator *coordinator, Case *self, Error *error) {
    pthread_mutex_lock(&coordinator->reviewing_lock);
    const Reviewing *other = coordinator->reviewing;
    while (other && !key_equal(&other->lease, &self->result.lease)) other = other->next;
    if (!other) {
        self->reviewing = (Reviewing){self->result.lease, coordinator->reviewing};
        coordinator->reviewing = &self->reviewing;
    }
    pthread_mutex_unlock(&coordinator->reviewing_lock);
    return !other || FAIL(error, ERROR_NETWORK, "this result is still being checked: ask again");
}

// Does nothing if none was begun.
static void end_review(Coordinator *coordinator, const Case *self) {
    pthread_mutex_lock(&coordinator->reviewing_lock);
    Reviewing **place = &coordinator->reviewing;
    while (*place && *place != &self->reviewing) place = &(*place)->next;
    if (*place) *place = self->reviewing.next;
    pthread_mutex_unlock(&coordinator->reviewing_lock);
}

// Inside a transaction, which it fails if the lease is not the caller's, or has had a different
// result.
static bool load_lease(Coordinator *coordinator, Case *self) {
    challenge_clear(&self->lease.challenge);
    const char *key = self->result.lease.text;
    if (!ledger_lease_find(coordinator->ledger, &self->result.lease, &self->lease) ||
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

static bool load_and_judge(Coordinator *coordinator, Case *self, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    // A repeat needs no job, which may be costly to load.
    if (load_lease(coordinator, self) && !*self->lease.outcome.text)
        self->job = coordinator_job(coordinator, self->lease.job);
    // Copies of a result that are sent at once must not race each other with different spot checks.
    self->random = random_for(&coordinator->config.random, &self->result.lease);
    if (!ledger_end(coordinator->ledger, error)) return false;
    if (*self->lease.outcome.text) return true; // a repeat, which gets the stored outcome

    Span leased = self->lease.span;
    self->span = (Span){leased.begin, self->result.reached};
    if (point_before(self->span.end, leased.begin) || point_before(leased.end, self->span.end))
        return FAIL(error, ERROR_INPUT, "\"reached\" lies outside the lease");
    if (job_is_reviewed(self->job) && !begin_review(coordinator, self, error)) return false;
    self->lease.challenge.random = random_fork(&self->random);
    return judge_tally(self->job, self->span, &self->lease.challenge, &self->result.tally,
                       &self->judgement, error);
}

static void decide(LeaseRecord *lease, const char *outcome, const char *reason) {
    lease->outcome = text_of("%s", outcome);
    error_set(&lease->reason, ERROR_NONE, "%s", reason);
}

// Some jobs have far more hits than their search can foresee. A worker then hands in prefixes that
// are too short to check, and would do so for ever if units did not shrink. A search with
// `review` knows its hits.
static void note_room(const Books *books, const Case *self) {
    size_t hits = self->result.tally.hits.count;
    if (self->judgement.fault.kind || span_is_empty(self->span) || job_is_reviewed(self->job))
        return;
    double work = self->job->search->host->work(self->job, self->span);
    ledger_job_note_room(books->ledger, books->id, work * RESULT_MAX_HITS / 2 / (double)(hits + 1),
                         hits >= RESULT_MAX_HITS / 5);
}

// Spot checks are drawn after the worker has chosen where to stop.
static bool needs_ringers(const Case *self) {
    return !self->lease.challenge.exhaustive && !job_is_reviewed(self->job);
}

// A second run whose first was withdrawn meanwhile may take its place.
static bool count_span(Books *books, Case *self) {
    LeaseRecord *lease = &self->lease;
    if (lease->repeats && books_confirm(books, self->span, lease->repeats)) return true;
    if (!books_complete(books, self->span, lease->id, self->result.tally.canary)) return false;
    lease->repeats = 0;
    books->totals.units_unchecked += !self->judgement.ringers && needs_ringers(self);
    return true;
}

// Returns true if the result is accepted.
static bool weigh(Coordinator *coordinator, Books *books, Case *self) {
    LeaseRecord *lease = &self->lease;
    Error *fault = &self->judgement.fault;
    if (!fault->kind && !trust_has_known_factors(books, self->span, &self->judgement.findings))
        error_set(fault, ERROR_INPUT, "a known factor is missing");
    lease->failed = fault->kind || *self->result.failure.text;
    bool is_proven = point_equal(self->span.end, lease->span.end) || !needs_ringers(self) ||
                     self->judgement.ringers >= PREFIX_RINGERS;
    if (fault->kind) {
        decide(lease, "rejected", fault->message);
        books->totals.units_rejected++;
    } else if (lease->failed || span_is_empty(self->span)) {
        decide(lease, "released", self->result.failure.text);
    } else if (!is_proven) {
        decide(lease, "unproven", "too little of the unit was done to check it");
    } else if (coordinator->config.quarantines &&
               *ledger_quarantine_of(books->ledger, lease->worker).text) {
        decide(lease, "unproven", "this worker is quarantined");
    } else if (lease->is_void || !count_span(books, self)) {
        decide(lease, "superseded", "part of the unit is done already, or no longer needed");
    } else {
        decide(lease, "accepted", "");
        books->totals.ringers_found += (int64_t)self->judgement.ringers;
        lease->work = self->job->search->host->work(self->job, self->span);
        return true;
    }
    return false;
}

static void settle(Coordinator *coordinator, Books *books, Case *self) {
    LeaseRecord *lease = &self->lease;
    ledger_lease_end(books->ledger, lease->id);
    books_refute(books, &self->judgement.findings);
    trust_expose(coordinator, books, &self->judgement.findings);
    bool is_accepted = weigh(coordinator, books, self);
    note_room(books, self);
    lease->digest = self->digest;
    ledger_lease_record(books->ledger, lease, &self->result);
    if (lease->failed) trust_note_failure(coordinator, books, lease);
    if (is_accepted) {
        trust_note_success(coordinator, lease, self->span);
        ledger_run_credit(books->ledger, lease->id);
    }
    // A true factor is kept in every case. What rests on spot checks counts only with its unit.
    bool counts = is_accepted && !lease->repeats;
    if (counts || !job_is_reviewed(self->job)) books_add_findings(books, &self->judgement.findings);
    if (counts) peers_conclude(coordinator, books, &self->peers);
}

static void announce(const Log *log, const Case *self, const Books *books, bool was_finished) {
    long long job = books->id;
    if (self->lease.failed)
        log_line(log, LOG_WARNING, "job %lld: a unit failed on worker %lld: %s", job,
                 (long long)self->lease.worker, self->lease.reason.message);
    // A review finds something in every row, which is no news.
    size_t count = job_is_reviewed(self->job) ? 0 : books->news.count;
    for (size_t i = 0; i < LESSER(count, MOST_ANNOUNCED); i++) {
        char *entry = wire_dump(books->news.items[i].entry);
        if (entry)
            log_line(log, LOG_INFO, "job %lld: new in %s: %s", job, books->news.items[i].list,
                     entry);
        free(entry);
    }
    if (count > MOST_ANNOUNCED)
        log_line(log, LOG_INFO, "job %lld: and %zu more", job, count - MOST_ANNOUNCED);
    if (books->totals.finished && !was_finished)
        log_line(log, LOG_INFO, "job %lld is complete", job);
}

// `*has_peers` is set, and nothing is recorded, if there are other results to weigh it against
// first.
static json_t *record(Coordinator *coordinator, Case *self, Moment now, bool *has_peers,
                      Error *error) {
    ledger_begin(coordinator->ledger, now);
    // Loaded again, since the same result may have come in twice at once.
    bool is_new = load_lease(coordinator, self) && !*self->lease.outcome.text;
    Books books = books_open(coordinator->ledger, self->job, self->lease.job);
    bool was_finished = books.totals.finished;
    *has_peers = is_new && !peers_gather(coordinator, &books, &self->lease, self->span,
                                         &self->judgement, &self->peers);
    if (is_new) {
        if (!*has_peers) settle(coordinator, &books, self);
        books_close(&books);
    }
    json_t *reply = coordinator_commit(
        coordinator,
        json_pack("{s:s, s:s, s:s}", "lease", self->result.lease.text, "outcome",
                  self->lease.outcome.text, "reason", self->lease.reason.message),
        error);
    if (reply && is_new && !*has_peers)
        announce(&coordinator->config.log, self, &books, was_finished);
    findings_clear(&books.news);
    return reply;
}

// The peers may change while they are examined, and then it takes another round.
static json_t *record_among_peers(Coordinator *coordinator, Case *self, Moment now, Error *error) {
    for (bool has_peers;;) {
        json_t *reply = record(coordinator, self, now, &has_peers, error);
        if (!reply || !has_peers) return reply;
        json_decref(reply);
        if (!peers_examine(&self->peers, self->job, self->span, &self->result.tally.hits,
                           &self->random, &self->judgement, error))
            return NULL;
    }
}

json_t *handle_result(Coordinator *coordinator, const Post *post, Error *error) {
    Case self = {.account = post->account};
    json_t *reply = result_read(&self.result, post->body, error) &&
                            result_digest(&self.result, &self.digest, error) &&
                            load_and_judge(coordinator, &self, post->now, error)
                        ? record_among_peers(coordinator, &self, post->now, error)
                        : NULL;
    end_review(coordinator, &self);
    peers_clear(&self.peers);
    findings_clear(&self.judgement.findings);
    challenge_clear(&self.lease.challenge);
    job_close(self.job);
    result_clear(&self.result);
    return reply;
}
