// Leases for machines that cannot call: long ones, within what the operator allows.
#include <math.h>

#include "server/ledger/offline.h"
#include "server/rules/leasing.h"

enum { DAY = 86400, MOST_DAYS = 365 };

// What a restart can add to a deadline.
static const double SAVE_SECONDS = 60;

typedef struct {
    Ask ask;
    Key key; // the asker chooses it, so that it can ask again for a lease whose reply was lost
    double work, seconds;
} OfflineAsk;

static bool allows(Coordinator *coordinator, const Account *account, Allowance allowance,
                   double seconds) {
    if (seconds <= allowance.days * DAY) return true;
    Text limit =
        allowance.days > 0 ? text_of("for more than %g days", allowance.days) : text_of("at all");
    coordinator_refuse(coordinator, ERROR_FORBIDDEN,
                       "this token may not hold units offline %s. The operator can run: "
                       "divvy token allow %s --days %g",
                       limit.text, account->name.text, ceil(seconds / DAY));
    return false;
}

static bool give_again(Coordinator *coordinator, Ask *ask, int64_t account) {
    if (ask->record.account != account ||
        !ledger_offline_holds(coordinator->ledger, ask->record.id))
        coordinator_refuse(coordinator, ERROR_CONFLICT, "the lease id %s is used up",
                           ask->record.key.text);
    else
        ask->job = coordinator_job(coordinator, ask->record.job);
    return ask->job;
}

// A unit that would pass the account's share of the job is refused, unless it would be the only
// one. Then it is cut down to the share.
static bool cut_within_share(Coordinator *coordinator, OfflineAsk *self, Unit unit, double share) {
    Ledger *ledger = coordinator->ledger;
    Ask *ask = &self->ask;
    job_close(ask->job);
    const Job *job = ask->job = coordinator_job(coordinator, unit.job);
    if (!job) return false;
    const SearchHost *host = job->search->host;
    double work = fmin(self->work, ledger_job_room(ledger, unit.job));
    if (share < 1) {
        double most = share * host->work(job, job->line),
               held = ledger_offline_work(ledger, ask->record.account, unit.job);
        if (held > 0 && held + fmin(work, host->work(job, unit.span)) > most) {
            ask->is_capped = true;
            return false;
        }
        work = fmin(work, most);
    }
    ask->record.key = self->key;
    leasing_grant(coordinator, ask, unit, work, 0);
    ledger_offline_add(ledger, ask->record.id, host->work(job, ask->record.span), self->seconds);
    return true;
}

static bool find_lease(Coordinator *coordinator, Ask *ask) {
    OfflineAsk *self = (OfflineAsk *)ask;
    Ledger *ledger = coordinator->ledger;
    LeaseRecord *record = &ask->record;
    Account account;
    if (!leasing_admit(coordinator, ask, &account)) return false;
    Allowance allowance = account.id == ACCOUNT_OPERATOR ? (Allowance){MOST_DAYS, 1}
                                                         : ledger_allowance_get(ledger, account.id);
    if (!allows(coordinator, &account, allowance, self->seconds)) return false;
    if (ledger_lease_find(ledger, &self->key, record))
        return give_again(coordinator, ask, account.id);

    ask->is_capped = account.most_leases && account.leases_held >= account.most_leases;
    if (ask->is_capped) return false;
    record->session = ledger_session_find(ledger, &ask->request.session);
    if (!record->session) {
        record->session = ledger_session_add(ledger, &ask->request.session);
        log_line(&coordinator->config.log, LOG_INFO, "%s asks for a batch on %s, for %g days",
                 account.name.text, ask->request.name.text, self->seconds / DAY);
    }
    Unit unit;
    for (int64_t job = 0; ledger_job_next_live(ledger, ask->filter, &job);)
        if (leasing_choose(ledger, job, record->worker, &unit) &&
            cut_within_share(coordinator, self, unit, allowance.share))
            return true;
    return false;
}

static bool read_within(const json_t *body, const char *key, double least, double most,
                        double *value, Error *error) {
    return wire_amount(body, key, value, error) &&
           ((*value >= least && *value <= most) ||
            FAIL(error, ERROR_INPUT, "\"%s\" must be from %g to %g", key, least, most));
}

json_t *handle_offline_lease(Coordinator *coordinator, const Post *post, Error *error) {
    OfflineAsk self = {0};
    if (!wire_key(post->body, "lease", &self.key, error) ||
        !read_within(post->body, "work", 1, 1e38, &self.work, error) ||
        !read_within(post->body, "seconds", 0.01, MOST_DAYS * DAY, &self.seconds, error))
        return NULL;
    self.ask.term.due = self.ask.term.last = post->now.steady + self.seconds;
    return leasing_answer(coordinator, post, &self.ask, find_lease, error);
}

// Only now is it known what the unit ran on. And a quarantine holds the result back, since judging
// it would use up a lease that may stand for days of work.
static bool receive(Coordinator *coordinator, const Post *post, const Key *key,
                    const LeaseRequest *labels, Error *error) {
    Ledger *ledger = coordinator->ledger;
    ledger_begin(ledger, post->now);
    LeaseRecord lease = {0};
    Account account;
    if (ledger_lease_find(ledger, key, &lease) && lease.account == post->account &&
        !*lease.outcome.text && ledger_account_get(ledger, lease.account, &account) &&
        leasing_may_work(coordinator, &lease, &account))
        ledger_offline_set_up(ledger, lease.id, ledger_setup_of(ledger, labels));
    challenge_clear(&lease.challenge);
    return ledger_end(ledger, error);
}

json_t *handle_offline_result(Coordinator *coordinator, const Post *post, Error *error) {
    Key key;
    LeaseRequest labels;
    return wire_key(post->body, "lease", &key, error) &&
                   wire_label(post->body, "model", &labels.model, error) &&
                   wire_label(post->body, "driver", &labels.driver, error) &&
                   wire_label(post->body, "build", &labels.build, error) &&
                   receive(coordinator, post, &key, &labels, error)
               ? handle_result(coordinator, post, error)
               : NULL;
}

json_t *handle_allowance(Coordinator *coordinator, const Post *post, Error *error) {
    Text name;
    Allowance wanted = {-1, -1};
    if (!wire_label(post->body, "name", &name, error) ||
        (json_object_get(post->body, "days") &&
         !read_within(post->body, "days", 0, MOST_DAYS, &wanted.days, error)) ||
        (json_object_get(post->body, "share") &&
         !read_within(post->body, "share", 1e-12, 1, &wanted.share, error)))
        return NULL;
    ledger_begin(coordinator->ledger, post->now);
    Account account;
    if (coordinator_account(coordinator, name.text, &account) && account.id == ACCOUNT_OPERATOR)
        coordinator_refuse(coordinator, ERROR_INPUT, "the operator needs no allowance");
    Allowance allowance = ledger_allowance_get(coordinator->ledger, account.id);
    if (wanted.days >= 0) allowance.days = wanted.days;
    if (wanted.share >= 0) allowance.share = wanted.share;
    ledger_allowance_set(coordinator->ledger, account.id, allowance);
    ledger_offline_shorten(coordinator->ledger, account.id, allowance.days * DAY);
    return coordinator_commit(coordinator,
                              json_pack("{s:s, s:f, s:f}", "name", account.name.text, "days",
                                        allowance.days, "share", allowance.share),
                              error);
}

void coordinator_save_deadlines(Coordinator *coordinator, Moment now) {
    if (now.steady < coordinator->deadlines_saved_at + SAVE_SECONDS) return;
    coordinator->deadlines_saved_at = now.steady;
    ledger_offline_save(coordinator->ledger);
}
