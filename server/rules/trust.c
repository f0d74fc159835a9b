// Counting failures, quarantining workers and accounts, and parking spans.
#include "server/rules/trust.h"

#include <stdlib.h>

#include "server/ledger/coverage.h"
#include "server/rules/reopening.h"
#include "server/rules/standing.h"

enum {
    WORKER_STRIKES = 3,   // This many failures in a row quarantine a device.
    ACCOUNT_STRIKES = 10, // This many quarantine a volunteer, who could keep making up devices.
    WRONG_RESULTS = 4,    // This many wrong results quarantine their source, in a row or not.
    PARKING_PARTIES = 3,  // A span is blamed once this many parties have failed on it.
};

// Both lists ascend, apart from the parts of composite divisors, which may be passed over.
bool trust_has_known_factors(const JobProgress *progress, const Job *scan, Span span,
                             const FindingList *findings) {
    size_t next = 0;
    for (Point at; ledger_first_factor(progress->ledger, progress->id, span, &at);
         span.begin = point_next(at)) {
        if (!job_has_candidate(scan, at)) continue;
        while (next < findings->count && !point_equal(findings->items[next].at, at)) next++;
        if (next == findings->count) return false;
    }
    return true;
}

// `account` is ACCOUNT_NOBODY to quarantine the device alone.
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

// Quarantines the source of wrong results, and reopens its unconfirmed work.
static void distrust(Coordinator *coordinator, int64_t account, int64_t worker, const char *why) {
    Source source = source_of(account, worker);
    quarantine(coordinator, account, worker, why);
    if (coordinator->config.quarantines) recall_order(coordinator, source, source.worker, true);
}

void trust_convict(Coordinator *coordinator, JobProgress *progress, const AcceptedResult *run,
                   const char *why) {
    AcceptedResult standing;
    if (ledger_run_find(progress->ledger, run->lease, &standing))
        progress_withdraw(progress, &standing, why);
    else
        ledger_run_void(progress->ledger, run->lease, why);
    ledger_source_doubt(progress->ledger, source_of(run->account, run->worker), run->lease);
    distrust(coordinator, run->account, run->worker, why);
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
        if (finding_is_factor(found) && !progress->job->keeps_smallest &&
            ledger_unit_next(progress->ledger, progress->id, &rest, &unit) &&
            unit.state == UNIT_DONE &&
            !ledger_first_factor(progress->ledger, progress->id, point, &known) &&
            point_before(found->at, ledger_row_end(progress->ledger, progress->id, found->at.row)))
            expose(coordinator, progress, unit.lease);
    }
}

static int compare_points(const void *a, const void *b) {
    return point_compare(((const Hit *)a)->at, ((const Hit *)b)->at);
}

// Says whether a result leaves out one of these factors of a job, though its scan had to test it.
static bool lacks_factor(Ledger *ledger, const Job *job, const Donor *donor,
                         const FindingList *findings) {
    HitList hits = {0};
    bool lacks = false;
    for (size_t i = 0; !lacks && i < findings->count; i++) {
        const Finding *found = &findings->items[i];
        Hit hit = {job_convert_point(job, donor->scan, found->at), 0};
        if (!finding_is_factor(found) || !span_holds(donor->span, found->at) ||
            !job_has_candidate(donor->scan, hit.at))
            continue;
        if (!hits.count)
            ledger_lease_hits(ledger, donor->lease, job_convert(job, donor->scan, donor->span),
                              &hits);
        lacks =
            !(hits.count && bsearch(&hit, hits.items, hits.count, sizeof hit, compare_points)) &&
            job->search->ringers->is_always_tested(donor->scan, hit.at);
    }
    hits_clear(&hits);
    return lacks;
}

void trust_expose_donors(Coordinator *coordinator, const Job *job, int64_t id, Span span,
                         const FindingList *findings) {
    Ledger *ledger = coordinator->ledger;
    const size_t most = 1024;
    DonorList donors = {0};
    if (findings->count)
        ledger_donors_find(ledger, job, id, span, DONORS_OWN | DONORS_FOREIGN, most, &donors);
    for (const Donor *donor = donors.items; donor < donors.items + donors.count; donor++) {
        AcceptedResult run;
        Job *owner = lacks_factor(ledger, job, donor, findings) &&
                             ledger_run_find(ledger, donor->lease, &run)
                         ? coordinator_job(coordinator, run.job)
                         : NULL;
        if (!owner) continue;
        JobProgress progress = progress_open(ledger, owner, run.job);
        expose(coordinator, &progress, run.lease);
        progress_close(&progress);
        findings_clear(&progress.news);
        job_close(owner);
    }
    donors_clear(&donors);
}

// A failure proves nothing about anyone else's result, so only open units are parked.
static void park_if_failing(Coordinator *coordinator, JobProgress *progress, Span span) {
    if (ledger_failures_in(progress->ledger, progress->id, &span) < PARKING_PARTIES) return;
    Span rest = span;
    for (Unit unit; ledger_unit_next(progress->ledger, progress->id, &rest, &unit);) {
        if (unit.state != UNIT_OPEN) continue;
        Span part = span_overlap(unit.span, span);
        ledger_unit_set(progress->ledger, unit_part(unit, part, UNIT_PARKED, 0));
        log_line(&coordinator->config.log, LOG_WARNING,
                 "job %lld: parked %s, which failed on %d machines", (long long)progress->id,
                 span_text(part).text, PARKING_PARTIES);
    }
}

// A device that reports its own breakdown is stopped in the end, but loses none of its work.
void trust_note_failure(Coordinator *coordinator, JobProgress *progress, const LeaseRecord *lease,
                        bool is_wrong) {
    park_if_failing(coordinator, progress, lease->span);
    const Source source = source_of(lease->account, lease->worker);
    const Strikes strikes = ledger_strike(progress->ledger, lease->account, lease->worker, true);
    if (is_wrong && standing_note_wrong(coordinator, progress->job, lease) >= WRONG_RESULTS) {
        distrust(coordinator, lease->account, lease->worker,
                 text_of("%d of its results were wrong", WRONG_RESULTS).text);
        return;
    }
    bool blames_account =
             lease->account != ACCOUNT_OPERATOR && strikes.of_account >= ACCOUNT_STRIKES,
         blames_worker = blames_account || strikes.of_worker >= WORKER_STRIKES;
    if (blames_worker)
        quarantine(
            coordinator, blames_account ? lease->account : ACCOUNT_NOBODY, lease->worker,
            text_of("%d results in a row failed", blames_account ? ACCOUNT_STRIKES : WORKER_STRIKES)
                .text);
    if (is_wrong && blames_worker && coordinator->config.quarantines)
        recall_order(coordinator, source, lease->worker, true);
    if (is_wrong && ledger_accounts_have_volunteer(progress->ledger))
        recall_order(coordinator, source, source.worker, false);
}
