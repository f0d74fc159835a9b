// Checking canaries. Those of consecutive spans are checked together, since counting primes is
// slow.
#include "common/base/list.h"
#include "common/math/number.h"
#include "server/audit/methods.h"

enum { LONGEST_RUN = 4096 };

// Halves a run whose sum is wrong until the units at fault are found.
// NOLINTNEXTLINE(misc-no-recursion): twelve levels deep
static bool check_run(JobAudit *audit, const Job *job, const struct Counted *units, size_t count,
                      Error *error) {
    if (!count) return true;
    u128 claimed = 0, truth;
    for (size_t i = 0; i < count; i++) claimed += units[i].canary;
    Span span = {units[0].span.begin, units[count - 1].span.end};
    if (!job_canary(job, span, &truth, error)) return false;
    if (claimed == truth) return true;
    if (count > 1)
        return check_run(audit, job, units, count / 2, error) &&
               check_run(audit, job, units + count / 2, count - count / 2, error);
    job_audit_fault(audit, "the unit %s has the canary %s, not %s", span_text(span).text,
                    number_text(claimed).text, number_text(truth).text);
    return true;
}

bool canary_run_end(JobAudit *audit, CanaryRun *run, Error *error) {
    bool ok = check_run(audit, run->job, run->items, run->count, error);
    job_close(run->job);
    run->job = NULL, run->count = 0;
    return ok;
}

bool canary_run_add(JobAudit *audit, CanaryRun *run, const Job *job, Span span, u128 canary,
                    Error *error) {
    bool goes_on = run->count && run->count < LONGEST_RUN && run->job == job &&
                   point_equal(run->items[run->count - 1].span.end, span.begin);
    if (!goes_on && !canary_run_end(audit, run, error)) return false;
    if (!run->job) run->job = job_share(job);
    return LIST_PUSH(run, ((struct Counted){span, canary})) || FAIL_MEMORY(error);
}
