// Taking back the work of a lease.
#include "server/rules/reopening.h"

#include "server/rules/job_progress.h"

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
    return true;
}
