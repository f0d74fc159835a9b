// Counting failures, quarantining workers and accounts, parking spans and picking second runs.
#include "server/rules/trust.h"

enum {
    WORKER_STRIKES = 3,   // This many failures in a row quarantine a device.
    ACCOUNT_STRIKES = 10, // This many quarantine a volunteer, who could keep making up devices.
    PARKING_MACHINES = 3, // A span is blamed once this many machines have failed on it.
    NEWCOMER_UNITS = 5,   // A volunteer's first units are all run again.
};

// Both lists ascend, apart from the parts of composite divisors, which may be passed over.
bool trust_has_known_factors(const JobProgress *progress, Span span, const FindingList *findings) {
    size_t next = 0;
    for (Point at; ledger_first_factor(progress->ledger, progress->id, span, &at);
         span.begin = point_next(at)) {
        while (next < findings->count && !point_equal(findings->items[next].at, at)) next++;
        if (next == findings->count) return false;
    }
    return true;
}

static void quarantine(Coordinator *coordinator, int64_t account, int64_t worker, const char *why) {
    Ledger *ledger = coordinator->ledger;
    if (!coordinator->config.quarantines) return;
    ledger_quarantine_worker(ledger, worker, why);
    ledger_leases_end_of_worker(ledger, worker);
    log_line(&coordinator->config.log, LOG_WARNING, "worker %lld is quarantined: %s",
             (long long)worker, why);
    Account owner;
    if (account == ACCOUNT_OPERATOR || !ledger_account_get(ledger, account, &owner)) return;
    ledger_quarantine_account(ledger, account, why);
    ledger_leases_end_of_account(ledger, account);
    log_line(&coordinator->config.log, LOG_WARNING, "volunteer %s is quarantined", owner.name.text);
}

void trust_convict(Coordinator *coordinator, JobProgress *progress, const AcceptedResult *run,
                   const char *why) {
    AcceptedResult standing;
    if (ledger_run_find(progress->ledger, run->lease, &standing))
        progress_withdraw(progress, &standing, why);
    else
        ledger_run_void(progress->ledger, run->lease, why);
    quarantine(coordinator, run->account, run->worker, why);
}

static void expose(Coordinator *coordinator, JobProgress *progress, int64_t lease) {
    AcceptedResult run;
    if (ledger_run_find(progress->ledger, lease, &run))
        trust_convict(coordinator, progress, &run,
                      text_of("it left out a factor in job %lld", (long long)progress->id).text);
}

void trust_expose(Coordinator *coordinator, JobProgress *progress, const FindingList *findings) {
    for (const Finding *found = findings->items; found < findings->items + findings->count;
         found++) {
        Span point = {found->at, point_next(found->at)}, rest = point;
        Unit unit;
        Point known;
        if (finding_is_factor(found) &&
            ledger_unit_next(progress->ledger, progress->id, &rest, &unit) &&
            unit.state == UNIT_DONE &&
            !ledger_first_factor(progress->ledger, progress->id, point, &known) &&
            point_before(found->at, ledger_row_end(progress->ledger, progress->id, found->at.row)))
            expose(coordinator, progress, unit.lease);
    }
}

static void park_if_failing(Coordinator *coordinator, JobProgress *progress,
                            const LeaseRecord *lease) {
    Span span = lease->span;
    if (ledger_failures_in(progress->ledger, progress->id, &span) < PARKING_MACHINES) return;
    // Only one account has been able to do this span, so its result is not believed.
    AcceptedResult first;
    if (lease->first_run && ledger_run_find(progress->ledger, lease->first_run, &first))
        progress_withdraw(progress, &first, "no one else could do it");
    Span rest = span;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        if (unit.state != UNIT_OPEN) continue;
        Span part = span_overlap(unit.span, span);
        ledger_unit_set(progress->ledger, (Unit){progress->id, part, UNIT_PARKED, 0});
        log_line(&coordinator->config.log, LOG_WARNING,
                 "job %lld: parked %s, which failed on %d machines", (long long)progress->id,
                 span_text(part).text, PARKING_MACHINES);
    }
}

void trust_note_failure(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease) {
    park_if_failing(coordinator, progress, lease);
    Strikes strikes = ledger_strike(progress->ledger, lease->account, lease->worker, true);
    bool blames_account =
        lease->account != ACCOUNT_OPERATOR && strikes.of_account >= ACCOUNT_STRIKES;
    if (blames_account || strikes.of_worker >= WORKER_STRIKES)
        quarantine(
            coordinator, blames_account ? lease->account : ACCOUNT_NOBODY, lease->worker,
            text_of("%d results in a row failed", blames_account ? ACCOUNT_STRIKES : WORKER_STRIKES)
                .text);
}

void trust_note_success(Coordinator *coordinator, const LeaseRecord *lease, Span span) {
    Ledger *ledger = coordinator->ledger;
    CoordinatorConfig *config = &coordinator->config;
    ledger_strike(ledger, lease->account, lease->worker, false);
    Account account;
    if (lease->first_run || lease->challenge.exhaustive ||
        !ledger_account_get(ledger, lease->account, &account))
        return;
    bool is_newcomer = account.id != ACCOUNT_OPERATOR && account.units_sampled < NEWCOMER_UNITS;
    if ((is_newcomer || random_fraction(&config->random) < config->check_share) &&
        ledger_accounts_have_volunteer(ledger)) {
        ledger_second_run_add(ledger, lease->id, span);
        ledger_account_sampled(ledger, account.id);
    }
}
