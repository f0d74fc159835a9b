// Choosing, cutting and granting the lease that a worker asks for.
#include "server/rules/leasing.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/name.h"
#include "server/ledger/invites.h"
#include "server/rules/reopening.h"
#include "server/rules/result_rules.h"
#include "server/rules/standing.h"
#include "server/rules/waiting.h"

// A volunteer could claim any speed, and then sit on a whole job. So its unit is at most this many
// times the work that its device has done, and its lease lasts at most so many units' time.
enum { MOST_GROWTH = 64, LONGEST_IN_UNITS = 20 };

// Accounts from one link may be one person. They confirm each other's work only once no other
// account has asked for work for this long.
enum { LINK_ALONE_SECONDS = 24 * 3600 };

static json_t *describe(Coordinator *coordinator, const LeaseRecord *record, const Job *job) {
    Lease lease = {.key = record->key,
                   .job = record->job,
                   .spec = job->scan_spec,
                   .span = record->span,
                   .tags = record->challenge.tags,
                   .heartbeat_seconds = config_heartbeat_seconds(
                       &coordinator->config, ledger_leases_count(coordinator->ledger))};
    return json_pack("{s:o}", "lease", lease_write(&lease));
}

LeaseTerm leasing_term(const CoordinatorConfig *config, int64_t account, Moment now) {
    double longest = LONGEST_IN_UNITS * config->unit_seconds + config->lease_seconds;
    return (LeaseTerm){now.steady + config->lease_seconds,
                       account == ACCOUNT_OPERATOR ? HUGE_VAL : now.steady + longest};
}

static double unit_work(Coordinator *coordinator, const LeaseGrant *grant, const Job *job,
                        double rate) {
    const Search *search = job->search;
    double work = rate > 0 ? rate * coordinator->config.unit_seconds : search->first_work;
    if (grant->record.account != ACCOUNT_OPERATOR) {
        double done = ledger_worker_credit(coordinator->ledger, grant->record.worker, search->name);
        work = fmin(work, MOST_GROWTH * fmax(done, search->first_work));
    }
    return fmin(
        work, ledger_job_work_limit(coordinator->ledger, grant->record.job, grant->record.account));
}

// Sets the lease's span and scan, and makes `grant->job` the job that the worker is to scan. A
// second run has the scan of its first.
static bool plan_scan(Coordinator *coordinator, LeaseGrant *grant, Unit unit, double work) {
    LeaseRecord *record = &grant->record;
    const bool is_planned = !unit.lease && grant->job->search->reuse;
    AcceptedResult first;
    record->scan =
        unit.lease && ledger_run_find(coordinator->ledger, unit.lease, &first) ? first.scan : 0;
    grant->must_choose_again = is_planned && !reuse_plan_lease(coordinator, grant->job, unit, work,
                                                               &grant->wanted, record);
    if (grant->must_choose_again) return false;
    if (record->scan) {
        job_close(grant->job);
        grant->job = coordinator_scan(coordinator, record);
    }
    if (grant->job && !is_planned)
        record->span = (Span){unit.span.begin, job_cut(grant->job, unit.span, work)};
    return grant->job;
}

bool leasing_grant(Coordinator *coordinator, LeaseGrant *grant, Unit unit, double work,
                   double rate) {
    LeaseRecord *record = &grant->record;
    record->job = unit.job, record->first_run = unit.lease;
    grant->must_wait =
        waiting_goes_first(coordinator, record->account, grant->job, unit.span, work, grant->now);
    if (grant->must_wait || !plan_scan(coordinator, grant, unit, work)) return false;
    record->setup = ledger_setup_of(coordinator->ledger, &grant->request);
    // A search may have no unit as small as a slow worker asks for, and then the lease must be
    // allowed to last longer. No one is believed to be slower than a fifth of a core.
    const double size = job_work(grant->job, record->span),
                 seconds = size / fmax(rate, 2 * grant->job->search->first_work);
    if (grant->term.last > grant->term.due)
        grant->term.last += LONGEST_IN_UNITS * fmax(seconds - coordinator->config.unit_seconds, 0);
    ledger_lease_add(coordinator->ledger, record, grant->term, size, rate);
    return true;
}

// Cuts the front off a unit, to suit the worker's speed.
static bool cut_lease(Coordinator *coordinator, LeaseGrant *grant, Unit unit) {
    job_close(grant->job);
    const Job *job = grant->job = coordinator_job(coordinator, unit.job);
    if (!job) return false;
    double rate = json_number_value(json_object_get(grant->request.rates, job->search->name));
    grant->record.key = random_key(&coordinator->config.random);
    grant->record.job = unit.job;
    return leasing_grant(coordinator, grant, unit, unit_work(coordinator, grant, job, rate), rate);
}

// Returns the request's session. A new session means that the worker was restarted, so the units
// that it held are opened again at once.
static int64_t open_session(Coordinator *coordinator, int64_t account,
                            const LeaseRequest *request) {
    int64_t session = ledger_session_find(coordinator->ledger, &request->session);
    if (session) return session;
    int reopened = ledger_leases_end_of_identity(coordinator->ledger, account, &request->identity);
    log_line(&coordinator->config.log, LOG_INFO, "worker %s joined, with %s%s", request->name.text,
             request->build.text, reopened ? "; the units that it held are open again" : "");
    return ledger_session_add(coordinator->ledger, &request->session);
}

bool leasing_may_work(Coordinator *coordinator, const LeaseRecord *record, const Account *account) {
    Text why = ledger_quarantine_of(coordinator->ledger, record->worker);
    if (!*why.text || !coordinator->config.quarantines) return true;
    coordinator_refuse(coordinator, ERROR_FORBIDDEN,
                       "this worker is quarantined, as %s. Once it is mended, the operator can "
                       "run: divvy token pardon %s",
                       why.text, name_quote(&account->name).text);
    return false;
}

bool leasing_admit(Coordinator *coordinator, LeaseGrant *grant, Account *account) {
    LeaseRecord *record = &grant->record;
    record->worker = ledger_worker_seen(coordinator->ledger, record->account, &grant->request);
    if (!ledger_account_get(coordinator->ledger, record->account, account) ||
        !leasing_may_work(coordinator, record, account))
        return false;
    grant->invite = account->invite;
    ledger_note_asking(coordinator->ledger, account);
    return true;
}

// A machine passes over a span on which it has failed twice, unless the job has nothing else. So
// one bad span cannot get it quarantined.
static bool choose_open_unit(Ledger *ledger, int64_t job, int64_t worker, Unit *unit) {
    for (*unit = (Unit){0}; ledger_unit_next_open(ledger, job, unit);)
        while (!span_is_empty(unit->span))
            if (!ledger_failed_twice(ledger, job, worker, &unit->span.begin)) return true;
    *unit = (Unit){0};
    return ledger_unit_next_open(ledger, job, unit);
}

static bool offer_second_runs(Coordinator *coordinator, LeaseGrant *grant, int64_t least_priority,
                              LeaseTaker *take) {
    Ledger *ledger = coordinator->ledger;
    const int64_t account = grant->record.account, worker = grant->record.worker;
    const Checker checker = {
        worker, account, grant->invite,
        grant->invite && !ledger_others_have_asked(ledger, grant->invite, LINK_ALONE_SECONDS)};
    int64_t jobs[OFFERED_JOBS];
    size_t count = ledger_second_run_jobs(ledger, grant->filter, checker, least_priority, jobs);
    if (count && standing_is_suspect(ledger, source_of(account, worker))) return false;
    Unit unit;
    for (size_t i = 0; i < count; i++)
        if (ledger_second_run_first(ledger, jobs[i], checker, &unit) &&
            !ledger_failed_twice(ledger, jobs[i], worker, &unit.span.begin) &&
            take(coordinator, grant, unit))
            return true;
    return false;
}

// Second runs go before new work of the same priority.
bool leasing_offer(Coordinator *coordinator, LeaseGrant *grant, LeaseTaker *take) {
    Ledger *ledger = coordinator->ledger;
    RankedJob job = {0};
    bool has_open = ledger_job_next_open(ledger, grant->filter, &job);
    if (offer_second_runs(coordinator, grant, has_open ? job.priority : INT64_MIN, take))
        return true;
    for (Unit unit; has_open && !grant->must_choose_again && !grant->must_wait;
         has_open = ledger_job_next_open(ledger, grant->filter, &job))
        if (choose_open_unit(ledger, job.id, grant->record.worker, &unit) &&
            take(coordinator, grant, unit))
            return true;
    return false;
}

static bool find_lease(Coordinator *coordinator, LeaseGrant *grant) {
    Ledger *ledger = coordinator->ledger;
    LeaseRecord *record = &grant->record;
    record->session = open_session(coordinator, record->account, &grant->request);
    Account account;
    if (!leasing_admit(coordinator, grant, &account)) return false;

    // A lease that the worker does not know it holds is one whose reply was lost.
    LeaseKeys held = ledger_leases_held(ledger, record->worker, record->session);
    for (size_t i = 0; i < held.count; i++)
        if (!lease_keys_contain(&grant->request.holding, &held.items[i]))
            return ledger_lease_renew(ledger, account.id, &(LeaseProgress){.lease = held.items[i]},
                                      grant->term.due) &&
                   ledger_lease_find(ledger, &held.items[i], record) &&
                   (job_close(grant->job), grant->job = coordinator_scan(coordinator, record));

    grant->is_capped = held.count == WORKER_MAX_LEASES ||
                       (account.most_leases && account.leases_held >= account.most_leases);
    return !grant->is_capped && leasing_offer(coordinator, grant, cut_lease);
}

// Drawing ringers is the costly part, so it happens outside the lock. If divvy stops before they
// are stored, no worker has seen the lease, and it gets its ringers when its worker asks again.
static json_t *give_lease(Coordinator *coordinator, LeaseGrant *grant, Random *random, Moment now,
                          Error *error) {
    LeaseRecord *record = &grant->record;
    if (!record->challenge.tags.width &&
        !job_challenge(grant->job, record->span, random, &record->challenge, error))
        return NULL;
    if (grant->first.hits.count)
        result_rules(grant->job)->follow(grant->job, &grant->first, random, &record->challenge);
    ledger_begin(coordinator->ledger, now);
    ledger_lease_challenge(coordinator->ledger, record);
    return coordinator_commit(coordinator, describe(coordinator, record, grant->job), error);
}

static void load_first_run(Ledger *ledger, LeaseGrant *grant) {
    const LeaseRecord *record = &grant->record;
    if (!record->first_run || record->challenge.tags.width || !result_rules(grant->job)->follow)
        return;
    grant->first.tags = ledger_lease_tags(ledger, record->first_run);
    ledger_lease_hits(ledger, record->first_run, record->span, &grant->first.hits);
}

static json_t *answer(Coordinator *coordinator, LeaseGrant *grant, LeaseFinder *find, Moment now,
                      Error *error) {
    bool is_found;
    // Each piece of work that is taken over is a transaction of its own.
    for (double until = clock_seconds() + REUSE_SECONDS;;) {
        ledger_begin(coordinator->ledger, now);
        grant->must_choose_again = false;
        is_found = find(coordinator, grant);
        if (!grant->must_choose_again || clock_seconds() > until) break;
        if (!ledger_end(coordinator->ledger, error) || !wanted_canary_find(&grant->wanted, error))
            return NULL;
    }
    if (is_found) {
        load_first_run(coordinator->ledger, grant);
        Random random = random_fork(&coordinator->config.random);
        return ledger_end(coordinator->ledger, error)
                   ? give_lease(coordinator, grant, &random, now, error)
                   : NULL;
    }
    const bool found_nothing = !grant->is_capped && !grant->must_choose_again && !grant->must_wait,
               is_idle = found_nothing && !flag_is_raised(&coordinator->has_recalls) &&
                         !ledger_jobs_are_leased(coordinator->ledger, grant->filter);
    if (found_nothing && !is_idle && !grant->filter.job)
        waiting_note(coordinator, grant->record.account, grant->request.rates, now);
    return coordinator_commit(coordinator,
                              json_pack("{s:n, s:b, s:o*}", "lease", "idle", is_idle, "capped",
                                        grant->is_capped ? json_true() : NULL),
                              error);
}

json_t *leasing_answer(Coordinator *coordinator, LeaseGrant *grant, LeaseFinder *find, Moment now,
                       Error *error) {
    char *searches = wire_dump(grant->request.rates);
    if (!searches) return NO_MEMORY(error);
    grant->filter = (JobFilter){searches, grant->request.job};
    grant->now = now;
    json_t *reply = answer(coordinator, grant, find, now, error);
    // A recall may have work to give, and should not keep an idle worker waiting for the next tick.
    if (json_is_null(json_object_get(reply, "lease")) &&
        flag_is_raised(&coordinator->has_recalls)) {
        recall_advance(coordinator, now);
        json_decref(reply);
        reply = answer(coordinator, grant, find, now, error);
    }
    challenge_clear(&grant->record.challenge);
    hits_clear(&grant->first.hits);
    job_close(grant->job);
    wanted_canary_clear(&grant->wanted);
    free(searches);
    return reply;
}

json_t *leasing_serve(Coordinator *coordinator, int64_t account, const LeaseRequest *request,
                      Moment now, Error *error) {
    LeaseGrant grant = {.request = *request,
                        .term = leasing_term(&coordinator->config, account, now),
                        .record.account = account};
    return leasing_answer(coordinator, &grant, find_lease, now, error);
}
