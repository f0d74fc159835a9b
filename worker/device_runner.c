// Scans a lease in ascending blocks of about two seconds each, so that whatever is finished is a
// prefix of the lease and can be reported at any moment.
#include "worker/device_runner.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/base/clock.h"
#include "worker/selftest.h"

// A block must be about this long for a deep sieve to pay, and an interruption loses only one
// block.
static const double BLOCK_SECONDS = 2;

static void close_scanner(DeviceRunner *runner) {
    if (runner->scanner) runner->search->scan->close(runner->scanner);
    runner->scanner = NULL;
}

static bool open_scanner(DeviceRunner *runner, const Search *search, Error *error) {
    if (runner->scanner && runner->search == search) return true;
    close_scanner(runner);
    runner->search = search;
    runner->scanner = search->scan->open(&runner->device, error);
    return runner->scanner;
}

bool device_runner_open(DeviceRunner *runner, const Device *device, SearchTable searches,
                        const char *kernel, Error *error) {
    *runner = (DeviceRunner){.device = *device,
                             .searches = searches,
                             .kernel = kernel,
                             .speeds = calloc(searches.count, sizeof(Speed))};
    if (!runner->speeds) return FAIL_MEMORY(error);
    for (size_t i = 0; i < searches.count; i++) {
        const Search *search = searches.items[i];
        if (!search_runs_on(search, device)) continue;
        if (!open_scanner(runner, search, error)) return false;
        unsigned jobs;
        for (const char *const *name = search->scan->kernels; *name; name++)
            if (!selftest_run(search, runner->scanner, device, *name, &jobs, error)) return false;
    }
    return true;
}

void device_runner_close(DeviceRunner *runner) {
    close_scanner(runner);
    cooling_close(&runner->cooling);
    free(runner->speeds);
}

static Speed *speed_of(const DeviceRunner *runner, const Search *search) {
    size_t i = 0;
    while (runner->searches.items[i] != search) i++;
    return &runner->speeds[i];
}

// Scans the block that ends at `end`, and adds it to the result. If its hits do not fit, a result
// that already has hits is left as it is and `*full` is set. Otherwise the block is halved until
// they fit.
static ScanStatus scan_block(const DeviceRunner *runner, const Job *job, Point end,
                             const ScanOptions *options, Result *result, bool *full, Error *error) {
    for (Span block = {result->reached, end};;) {
        Tally tally = {0};
        ScanStatus status = job_scan(job, runner->scanner, block, options, &tally, error);
        *full =
            status == SCAN_DONE && result->tally.hits.count + tally.hits.count > RESULT_MAX_HITS;
        if (status == SCAN_DONE && !*full) {
            if (!tally_add(&result->tally, &tally, error)) status = SCAN_FAILED;
            result->reached = block.end;
        }
        tally_clear(&tally);
        if (!*full || result->tally.hits.count) return status;
        if (!job_halve(job, block, &block.end)) {
            error_set(error, ERROR_SYSTEM, "the hits at %s alone are more than a result can hold",
                      point_text(block.begin).text);
            return SCAN_FAILED;
        }
    }
}

static bool scan_blocks(DeviceRunner *runner, const Job *job, const Lease *lease,
                        const ScanOptions *options, ScanWatcher watcher, Result *result,
                        Error *error) {
    Speed *speed = speed_of(runner, job->search);
    LeaseProgress progress = {.lease = lease->key};
    double total = job_work(job, lease->span);
    ScanStatus status = SCAN_DONE;
    for (bool full = false;
         status == SCAN_DONE && !full && point_before(result->reached, lease->span.end);) {
        progress.rate = speed->seconds > 0 ? speed->work / speed->seconds : 0;
        double left = total - progress.work;
        double blocks = round(
            left / (progress.rate > 0 ? progress.rate * BLOCK_SECONDS : job->search->first_work));
        if (watcher.call) watcher.call(watcher.context, job->search, progress, blocks <= 2);

        Span rest = {result->reached, lease->span.end};
        double began = clock_seconds();
        // A rest counts as part of the block, so a hot card's blocks and leases are shorter.
        cooling_wait(&runner->cooling, options->cancel);
        status = scan_block(runner, job, blocks > 1 ? job_cut(job, rest, left / blocks) : rest.end,
                            options, result, &full, error);
        if (status != SCAN_DONE || full) break;
        double work = job_work(job, (Span){rest.begin, result->reached}),
               seconds = clock_seconds() - began;
        *speed = (Speed){speed->work / 2 + work, speed->seconds / 2 + seconds};
        progress.work += work;
        result->seconds += seconds;
    }
    return status != SCAN_FAILED;
}

bool device_runner_scan(DeviceRunner *runner, const Job *job, const Lease *lease,
                        const Flag *cancel, ScanWatcher watcher, Result *result, Error *error) {
    const ScanOptions options = {.tags = lease->tags,
                                 .kernel = runner->kernel,
                                 .gentle = runner->device.gentle,
                                 .cancel = cancel};
    // On Linux this sets one thread's priority. A CPU scan's threads inherit it, and the rest of
    // the worker keeps its own.
    if (runner->device.gentle && runner->device.backend == BACKEND_CPU)
        setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    *result = result_empty(lease);
    bool is_open = open_scanner(runner, job->search, error);
    if (is_open && scan_blocks(runner, job, lease, &options, watcher, result, error)) return true;
    result_clear(result);
    *result = result_empty(lease);
    if (is_open) text_copy_clean(result->failure.text, sizeof result->failure.text, error->message);
    return false;
}
