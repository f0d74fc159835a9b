// One device at work.
#include "worker/device_runner.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "worker/selftest.h"

// A deep sieve needs about this long to pay, and it is all that an interruption throws away.
static const double BLOCK_SECONDS = 2;

static void close_scanner(Rig *rig) {
    if (rig->scanner) rig->search->scan->close(rig->scanner);
    rig->scanner = NULL;
}

static bool open_scanner(Rig *rig, const Search *search, Error *error) {
    if (rig->scanner && rig->search == search) return true;
    close_scanner(rig);
    rig->search = search;
    rig->scanner = search->scan->open(&rig->device, error);
    return rig->scanner;
}

bool rig_open(Rig *rig, const Device *device, SearchTable searches, const char *kernel,
              Error *error) {
    *rig = (Rig){*device, searches, kernel, NULL, NULL, calloc(searches.count, sizeof(Speed))};
    if (!rig->speeds) return FAIL_MEMORY(error);
    for (size_t i = 0; i < searches.count; i++) {
        const Search *search = searches.items[i];
        if (!open_scanner(rig, search, error)) return false;
        unsigned jobs;
        for (const char *const *name = search->scan->kernels; *name; name++)
            if (!selftest_run(search, rig->scanner, device, *name, &jobs, error)) return false;
    }
    return true;
}

void rig_close(Rig *rig) {
    close_scanner(rig);
    free(rig->speeds);
}

static Speed *speed_of(const Rig *rig, const Search *search) {
    size_t i = 0;
    while (rig->searches.items[i] != search) i++;
    return &rig->speeds[i];
}

// Adds the block to the result, or as much of its front as the result has room for. `*full` is set
// if that is nothing.
static ScanStatus scan_block(const Rig *rig, const Job *job, Point end, const ScanOptions *options,
                             Result *result, bool *full, Error *error) {
    for (Span block = {result->reached, end};;) {
        Tally tally = {0};
        ScanStatus status = job_scan(job, rig->scanner, block, options, &tally, error);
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

static bool scan_blocks(Rig *rig, const Job *job, const Lease *lease, const ScanOptions *options,
                        RigWatcher watcher, Result *result, Error *error) {
    Speed *speed = speed_of(rig, job->search);
    LeaseProgress pulse = {.lease = lease->key};
    double total = job_work(job, lease->span);
    ScanStatus status = SCAN_DONE;
    for (bool full = false;
         status == SCAN_DONE && !full && point_before(result->reached, lease->span.end);) {
        pulse.rate = speed->seconds > 0 ? speed->work / speed->seconds : 0;
        double left = total - pulse.work;
        double blocks =
            round(left / (pulse.rate > 0 ? pulse.rate * BLOCK_SECONDS : job->search->first_work));
        if (watcher.call) watcher.call(watcher.context, job->search, pulse, blocks <= 2);

        Span rest = {result->reached, lease->span.end};
        double began = clock_seconds();
        status = scan_block(rig, job, blocks > 1 ? job_cut(job, rest, left / blocks) : rest.end,
                            options, result, &full, error);
        if (status != SCAN_DONE || full) break;
        double work = job_work(job, (Span){rest.begin, result->reached}),
               seconds = clock_seconds() - began;
        *speed = (Speed){speed->work / 2 + work, speed->seconds / 2 + seconds};
        pulse.work += work;
        result->seconds += seconds;
    }
    return status != SCAN_FAILED;
}

bool rig_scan(Rig *rig, const Job *job, const Lease *lease, const Flag *cancel, RigWatcher watcher,
              Result *result, Error *error) {
    const ScanOptions options = {
        .tags = lease->tags, .kernel = rig->kernel, .gentle = rig->device.gentle, .cancel = cancel};
    // A CPU scan's threads take this one's priority, and the rest of the worker keeps its own.
    if (rig->device.gentle && rig->device.backend == BACKEND_CPU)
        setpriority(PRIO_PROCESS, (id_t)gettid(), PRIO_MAX);
    *result = result_empty(lease);
    bool is_open = open_scanner(rig, job->search, error);
    if (is_open && scan_blocks(rig, job, lease, &options, watcher, result, error)) return true;
    result_clear(result);
    *result = result_empty(lease);
    if (is_open) text_copy_clean(result->failure.text, sizeof result->failure.text, error->message);
    return false;
}
