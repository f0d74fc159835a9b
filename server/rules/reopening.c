// Taking back the work of a lease, and carrying out recalls.
#include "server/rules/reopening.h"

#include "server/ledger/coverage.h"
#include "server/rules/job_inputs.h"
#include "server/rules/job_progress.h"

// A recall may cover years of work, so it is done in transactions of a few milliseconds. Each step
// looks at some leases, and acts on at most one.
enum { STEPS_AT_ONCE = 32, EXAMINED_IN_A_STEP = 256 };

void reliances_follow_up(Coordinator *coordinator) {
    Ledger *ledger = coordinator->ledger;
    Searched lost;
    for (int64_t id; ledger_reliance_take_lost(ledger, &id, &lost);) {
        Job *job = coordinator_job(coordinator, id),
            *scan = ledger_scan_open(ledger, lost.job, lost.scan);
        if (job && scan) {
            JobProgress progress = progress_open(ledger, job, id);
            progress_uncover(&progress, job_convert(scan, job, lost.span));
            progress_close(&progress);
            findings_clear(&progress.news);
        }
        job_close(job), job_close(scan);
    }
}

bool reopen_lease(Coordinator *coordinator, int64_t lease, const char *why) {
    AcceptedResult run;
    if (!ledger_run_find(coordinator->ledger, lease, &run))
        return ledger_run_void(coordinator->ledger, lease, why), false;
    Job *job = coordinator_job(coordinator, run.job);
    if (!job) return false;
    JobProgress progress = progress_open(coordinator->ledger, job, run.job);
    progress_withdraw(&progress, &run, why);
    progress_close(&progress);
    findings_clear(&progress.news);
    job_close(job);
    reliances_follow_up(coordinator);
    return true;
}

void recall_order(Coordinator *coordinator, Source source, int64_t worker, bool reopens) {
    ledger_recall_add(coordinator->ledger, source, worker, reopens);
    flag_set(&coordinator->has_recalls, true);
}

// Returns true if the lease's work was taken back. A second run is never confirmed in its turn.
static bool recall_lease(Coordinator *coordinator, const Recall *recall, int64_t lease) {
    Ledger *ledger = coordinator->ledger;
    AcceptedResult run;
    if (!ledger_run_find(ledger, lease, &run) || run.is_exhaustive) return false;
    if (!recall->reopens && !run.first_run) ledger_second_runs_cover(ledger, lease, run.span);
    return recall->reopens && !ledger_second_runs_confirm_apart(ledger, lease, run.span) &&
           reopen_lease(coordinator, lease, "its source was quarantined");
}

// Returns false if there is no recall to take a step of.
static bool take_step(Coordinator *coordinator, int *reopened) {
    Recall recall;
    if (!ledger_recall_first(coordinator->ledger, &recall)) return false;
    const ResultFilter filter = {
        .account = recall.account, .worker = recall.worker, .search = recall.search.text};
    int64_t stop = LESSER(recall.last, recall.reached + EXAMINED_IN_A_STEP),
            lease = ledger_run_next(coordinator->ledger, &filter, recall.reached, stop);
    *reopened += lease && recall_lease(coordinator, &recall, lease);
    recall.reached = lease ? lease : stop;
    ledger_recall_update(coordinator->ledger, &recall);
    return true;
}

static bool take_steps(Coordinator *coordinator, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    int reopened = 0;
    bool has_more = true;
    for (int steps = 0; has_more && steps < STEPS_AT_ONCE; steps++)
        has_more = take_step(coordinator, &reopened);
    flag_set(&coordinator->has_recalls, has_more);
    if (!ledger_end(coordinator->ledger, error))
        return flag_set(&coordinator->has_recalls, true), false;
    if (reopened)
        log_line(&coordinator->config.log, LOG_INFO, "units of a quarantined worker reopened: %d",
                 reopened);
    return true;
}

bool recall_advance(Coordinator *coordinator, Moment now) {
    if (!flag_is_raised(&coordinator->has_recalls)) return false;
    CallInputs inputs;
    Error error;
    bool ok;
    job_inputs_begin(coordinator, &inputs);
    do ok = take_steps(coordinator, now, &error);
    while (!ok && job_inputs_load_wanted(coordinator, &inputs, &error));
    job_inputs_end(coordinator, &inputs);
    if (!ok) log_line(&coordinator->config.log, LOG_WARNING, "%s", error.message);
    return ok && flag_is_raised(&coordinator->has_recalls);
}
