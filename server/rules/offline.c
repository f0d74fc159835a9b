// Granting offline leases within an account's allowance, and keeping their deadlines.
#include "server/rules/offline.h"
#include "common/base/name.h"

#include <math.h>

#include "server/ledger/offline.h"

// Deadlines are saved this often, so a restart can add this much to one.
static const double SAVE_SECONDS = 60;

typedef struct {
    LeaseGrant grant;
    const OfflineRequest *wanted;
    double share; // The account may hold this share of a job.
} OfflineGrant;

static bool allows(Coordinator *coordinator, const Account *account, Allowance allowance,
                   double seconds) {
    if (seconds <= allowance.days * DAY) return true;
    Text limit =
        allowance.days > 0 ? text_of("for more than %g days", allowance.days) : text_of("at all");
    coordinator_refuse(coordinator, ERROR_FORBIDDEN,
                       "this token may not hold units offline %s. The operator can run: "
                       "divvy token allow %s --days %g",
                       limit.text, name_quote(&account->name).text, ceil(seconds / DAY));
    return false;
}

static bool give_again(Coordinator *coordinator, LeaseGrant *grant, int64_t account) {
    if (grant->record.account != account ||
        !ledger_offline_holds(coordinator->ledger, grant->record.id))
        coordinator_refuse(coordinator, ERROR_CONFLICT, "the lease id %s is used up",
                           grant->record.key.text);
    else
        job_close(grant->job), grant->job = coordinator_scan(coordinator, &grant->record);
    return grant->job;
}

// A unit that would take the account past its share of the job is refused. If the account holds no
// other, the unit is cut down to the share instead.
static bool cut_within_share(Coordinator *coordinator, LeaseGrant *grant, Unit unit) {
    Ledger *ledger = coordinator->ledger;
    const OfflineGrant *self = (OfflineGrant *)grant;
    job_close(grant->job);
    const Job *job = grant->job = coordinator_job(coordinator, unit.job);
    if (!job) return false;
    double work =
        fmin(self->wanted->work, ledger_job_work_limit(ledger, unit.job, grant->record.account));
    if (self->share < 1) {
        double most = self->share * job_work(job, job->line),
               held = ledger_offline_work(ledger, grant->record.account, unit.job);
        if (held > 0 && held + fmin(work, job_work(job, unit.span)) > most) {
            grant->is_capped = true;
            return false;
        }
        work = fmin(work, most);
    }
    grant->record.key = self->wanted->key;
    if (!leasing_grant(coordinator, grant, unit, work, 0)) return false;
    ledger_offline_add(ledger, grant->record.id, job_work(grant->job, grant->record.span),
                       self->wanted->seconds);
    return true;
}

static bool find_lease(Coordinator *coordinator, LeaseGrant *grant) {
    OfflineGrant *self = (OfflineGrant *)grant;
    Ledger *ledger = coordinator->ledger;
    LeaseRecord *record = &grant->record;
    Account account;
    if (!leasing_admit(coordinator, grant, &account)) return false;
    Allowance allowance = account.id == ACCOUNT_OPERATOR ? (Allowance){MOST_DAYS, 1}
                                                         : ledger_allowance_get(ledger, account.id);
    if (!allows(coordinator, &account, allowance, self->wanted->seconds)) return false;
    if (ledger_lease_find(ledger, &self->wanted->key, record))
        return give_again(coordinator, grant, account.id);

    grant->is_capped = account.most_leases && account.leases_held >= account.most_leases;
    if (grant->is_capped) return false;
    record->session = ledger_session_find(ledger, &grant->request.session);
    if (!record->session) {
        record->session = ledger_session_add(ledger, &grant->request.session);
        log_line(&coordinator->config.log, LOG_INFO, "%s asks for a batch on %s, for %g days",
                 account.name.text, grant->request.name.text, self->wanted->seconds / DAY);
    }
    self->share = allowance.share;
    return leasing_offer(coordinator, grant, cut_within_share);
}

json_t *offline_serve(Coordinator *coordinator, int64_t account, const OfflineRequest *request,
                      Moment now, Error *error) {
    double due = now.steady + request->seconds;
    OfflineGrant self = {
        {.request = request->worker, .term = {due, due}, .record.account = account},
        .wanted = request};
    return leasing_answer(coordinator, &self.grant, find_lease, now, error);
}

bool offline_receive(Coordinator *coordinator, int64_t caller, const Key *key,
                     const LeaseRequest *labels, Moment now, Error *error) {
    Ledger *ledger = coordinator->ledger;
    ledger_begin(ledger, now);
    LeaseRecord lease = {0};
    Account account;
    if (ledger_lease_find(ledger, key, &lease) && lease.account == caller && !*lease.outcome.text &&
        ledger_account_get(ledger, lease.account, &account) &&
        leasing_may_work(coordinator, &lease, &account))
        ledger_offline_set_up(ledger, lease.id, ledger_setup_of(ledger, labels));
    challenge_clear(&lease.challenge);
    return ledger_end(ledger, error);
}

void offline_save_deadlines(Coordinator *coordinator, Moment now) {
    if (now.steady < coordinator->deadlines_saved_at + SAVE_SECONDS) return;
    coordinator->deadlines_saved_at = now.steady;
    ledger_offline_save(coordinator->ledger);
}
