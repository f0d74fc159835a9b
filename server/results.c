// Taking in a result: judging it away from the ledger's lock, then recording the outcome.
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "common/judge.h"
#include "server/books.h"
#include "server/handlers.h"

// A worker that stops early chooses where, so its prefix counts only if it holds this many ringers.
enum { PREFIX_RINGERS = 4 };

enum { MOST_ANNOUNCED = 100 }; // findings of one result in the log

typedef struct {
    Result result;
    Key digest;
    LeaseRecord lease;
    Job *job;
    Span span; // the part of the lease that the result covers
    Judgement judgement;
} Case;

static bool take_digest(Case *self, Error *error) {
    Result timeless = self->result;
    timeless.seconds = 0;
    json_t *json = result_write(&timeless);
    char *text = wire_dump(json);
    json_decref(json);
    if (!text) return FAIL_MEMORY(error);
    unsigned char hash[16];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)text, strlen(text), NULL, 0);
    sodium_bin2hex(self->digest.text, sizeof self->digest.text, hash, sizeof hash);
    free(text);
    return true;
}

// Inside a transaction, which it fails if the lease is unknown or has had a different result.
static bool load_lease(Ledger *ledger, Case *self) {
    challenge_clear(&self->lease.challenge);
    Error error;
    const char *key = self->result.lease.text;
    if (!ledger_lease_find(ledger, &self->result.lease, &self->lease))
        error_set(&error, ERROR_MISSING, "this ledger has no lease %s", key);
    else if (*self->lease.outcome.text && !key_equal(&self->lease.digest, &self->digest))
        error_set(&error, ERROR_CONFLICT, "lease %s already has a different result", key);
    else
        return true;
    ledger_fail(ledger, &error);
    return false;
}

static bool load_and_judge(Coordinator *coordinator, Case *self, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    if (load_lease(coordinator->ledger, self))
        self->job = coordinator_job(coordinator, self->lease.job);
    if (!ledger_end(coordinator->ledger, error)) return false;
    if (*self->lease.outcome.text) return true; // a repeat, which gets the stored outcome

    Span leased = self->lease.span;
    self->span = (Span){leased.begin, self->result.reached};
    if (point_before(self->span.end, leased.begin) || point_before(leased.end, self->span.end))
        return FAIL(error, ERROR_INPUT, "\"reached\" lies outside the lease");
    return judge_tally(self->job, self->span, &self->lease.challenge, &self->result.tally,
                       &self->judgement, error);
}

static void decide(LeaseRecord *lease, const char *outcome, const char *reason) {
    lease->outcome = text_of("%s", outcome);
    error_set(&lease->reason, ERROR_NONE, "%s", reason);
}

// Some jobs have far more hits than their search can foresee. A worker then hands in prefixes that
// are too short to check, and would do so for ever if units did not shrink.
static void note_room(const Books *books, const Case *self) {
    size_t hits = self->result.tally.hits.count;
    if (self->judgement.fault.kind || span_is_empty(self->span)) return;
    double work = self->job->search->host->work(self->job, self->span);
    ledger_job_note_room(books->ledger, books->id, work * RESULT_MAX_HITS / 2 / (double)(hits + 1),
                         hits >= RESULT_MAX_HITS / 5);
}

static void settle(Books *books, Case *self) {
    LeaseRecord *lease = &self->lease;
    size_t ringers = self->judgement.ringers;
    bool whole = point_equal(self->span.end, lease->span.end);
    ledger_lease_end(books->ledger, lease->id);
    if (self->judgement.fault.kind) {
        decide(lease, "rejected", self->judgement.fault.message);
        books->totals.units_rejected++;
    } else if (span_is_empty(self->span)) {
        decide(lease, "released", "");
    } else if (!whole && !lease->challenge.exhaustive && ringers < PREFIX_RINGERS) {
        decide(lease, "unproven", "too little of the unit was done to check it");
    } else if (!books_complete(books, self->span, lease->id, self->result.tally.canary)) {
        decide(lease, "superseded", "part of the unit is done already, or no longer needed");
    } else {
        decide(lease, "accepted", "");
        books->totals.ringers_found += (int64_t)ringers;
        books->totals.units_unchecked += !ringers && !lease->challenge.exhaustive;
        ledger_worker_credit(books->ledger, lease->worker, self->result.seconds);
    }
    note_room(books, self);
    lease->digest = self->digest;
    ledger_lease_record(books->ledger, lease, &self->result);
    books_add_findings(books, &self->judgement.findings); // a true factor is kept in every case
}

static void announce(const Log *log, const Case *self, const Books *books, bool was_finished) {
    long long job = books->id;
    if (self->judgement.fault.kind)
        log_line(log, LOG_WARNING, "job %lld: rejected a result from worker %lld: %s", job,
                 (long long)self->lease.worker, self->judgement.fault.message);
    for (size_t i = 0; i < LESSER(books->news.count, MOST_ANNOUNCED); i++) {
        char *entry = wire_dump(books->news.items[i].entry);
        if (entry)
            log_line(log, LOG_INFO, "job %lld: new in %s: %s", job, books->news.items[i].list,
                     entry);
        free(entry);
    }
    if (books->news.count > MOST_ANNOUNCED)
        log_line(log, LOG_INFO, "job %lld: and %zu more", job, books->news.count - MOST_ANNOUNCED);
    if (books->totals.finished && !was_finished)
        log_line(log, LOG_INFO, "job %lld is complete", job);
}

static json_t *record(Coordinator *coordinator, Case *self, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    // Loaded again, since the same result may have come in twice at once.
    bool is_new = load_lease(coordinator->ledger, self) && !*self->lease.outcome.text;
    Books books = books_open(coordinator->ledger, self->job, self->lease.job);
    bool was_finished = books.totals.finished;
    if (is_new) {
        settle(&books, self);
        books_close(&books);
    }
    json_t *reply = coordinator_commit(
        coordinator,
        json_pack("{s:s, s:s, s:s}", "lease", self->result.lease.text, "outcome",
                  self->lease.outcome.text, "reason", self->lease.reason.message),
        error);
    if (reply && is_new) announce(&coordinator->config.log, self, &books, was_finished);
    findings_clear(&books.news);
    return reply;
}

json_t *handle_result(Coordinator *coordinator, const json_t *body, Moment now, Error *error) {
    Case self = {0};
    json_t *reply = result_read(&self.result, body, error) && take_digest(&self, error) &&
                            load_and_judge(coordinator, &self, now, error)
                        ? record(coordinator, &self, now, error)
                        : NULL;
    findings_clear(&self.judgement.findings);
    challenge_clear(&self.lease.challenge);
    job_close(self.job);
    result_clear(&self.result);
    return reply;
}
