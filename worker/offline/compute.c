// Computes unit files. Each device takes the next file and scans it a slice at a time, and writes
// the result file after every slice as a checkpoint.
#include "worker/offline/compute.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "worker/device_runner.h"

// A slice is at most this many times the last, since a short one says little about a far longer
// one.
static const double MOST_GROWTH = 256;

// What the threads have done about one pair of files.
typedef struct {
    atomic_bool is_taken;
    const Device *_Atomic passed_by; // This device has no kernels for the unit, and left it.
} PairState;

typedef struct {
    const WorkerConfig *config;
    const FilePairs *pairs;
    double checkpoint_seconds;
    ComputeCounts *counts;
    PairState *states; // There is one for each pair.
    _Atomic size_t next_device, skipped_devices;
} ComputeShared;

// Each device has one thread.
typedef struct {
    ComputeShared *shared;
    const Device *device;
    DeviceRunner runner;
    pthread_t id;
    Error failure;
} ComputeThread;

// Adds about `*work` more of the lease to the result, and sizes the next slice. A slice with more
// hits than the result has room for is dropped. If the result is half full, it then ends there, and
// the coordinator gives out the rest in smaller units.
static bool scan_slice(ComputeThread *self, const Job *job, const Lease *lease, ResultFile *file,
                       double *work, Error *error) {
    Result *total = &file->result, part;
    Lease slice = *lease;
    slice.span.begin = total->reached;
    slice.span.end = job_cut(job, slice.span, *work);
    bool ok = device_runner_scan(&self->runner, job, &slice, self->shared->config->interrupt,
                                 (ScanWatcher){0}, &part, error);
    double done = job_work(job, (Span){slice.span.begin, part.reached});
    if (ok && total->tally.hits.count + part.tally.hits.count > RESULT_MAX_HITS) {
        file->is_finished = total->tally.hits.count >= RESULT_MAX_HITS / 2 || *work < 2;
        *work = LESSER(*work, done) / 2;
    } else if (ok) {
        ok = tally_add(&total->tally, &part.tally, error);
        total->reached = part.reached, total->seconds += part.seconds;
        file->is_finished = point_equal(total->reached, lease->span.end);
        double growth = self->shared->checkpoint_seconds / GREATER(part.seconds, 1e-6);
        if (done > 0) *work = done * LESSER(growth, MOST_GROWTH);
        *work = GREATER(*work, 1);
    }
    result_clear(&part);
    return ok;
}

static bool scan_unit(ComputeThread *self, const FilePair *pair, const Job *job, const Lease *lease,
                      ResultFile *file, Error *error) {
    const WorkerConfig *config = self->shared->config;
    Span pending = {file->result.reached, lease->span.end};
    double before = file->result.seconds, whole = job_work(job, lease->span);
    file->model = self->device->model, file->driver = self->device->driver;
    file->build = worker_build();
    for (double work = job->search->first_work; !file->is_finished;) {
        if (flag_is_raised(config->interrupt)) return true;
        if (!scan_slice(self, job, lease, file, &work, error) ||
            !result_file_write(pair->result, file, error))
            return false;
        if (!file->is_finished)
            log_line(&config->log, LOG_INFO, "%s: %.1f%%", pair->unit,
                     100 * job_work(job, (Span){lease->span.begin, file->result.reached}) / whole);
    }
    double seconds = file->result.seconds - before;
    pending.end = file->result.reached;
    log_line(&config->log, LOG_INFO, "%s is finished: %.1f s on %s, at %s %s/s", pair->result,
             seconds, self->device->name.text,
             text_quantity(job_work(job, pending) / GREATER(seconds, 1e-6)).text,
             job->search->display.work_unit);
    return true;
}

// Reads the unit's checkpoint, if it has one. A damaged checkpoint is set aside, and costs only its
// own work. A sound result of another unit is never written over.
static bool resume(const Log *log, const FilePair *pair, const Lease *lease, ResultFile *file,
                   Error *error) {
    *file = (ResultFile){.result = result_empty(lease)};
    if (access(pair->result, F_OK) != 0) return true;
    if (result_file_read(pair->result, file, error))
        return key_equal(&file->result.lease, &lease->key) ||
               FAIL(error, ERROR_INPUT, "%s is the result of another unit: move it away",
                    pair->result);
    Path aside;
    Error cause = *error;
    if (!path_format(&aside, error, "%s.bad", pair->result) ||
        !file_publish(pair->result, aside.text, error))
        return false;
    log_line(log, LOG_WARNING, "%s; it is now %s, and its unit starts again", cause.message,
             aside.text);
    result_clear(&file->result);
    *file = (ResultFile){.result = result_empty(lease)};
    return true;
}

// Returns false only if the device or the disk failed.
static bool compute_pair(ComputeThread *self, const FilePair *pair, Error *error) {
    ComputeShared *shared = self->shared;
    UnitFile unit;
    ResultFile file = {0};
    bool ok = true;
    if (unit_file_read(pair->unit, &shared->config->searches, &unit, error) &&
        resume(&shared->config->log, pair, &unit.lease, &file, error) &&
        (file.is_finished || search_check_device(unit.job->search, self->device, error) ||
         FAIL(error, ERROR_INPUT, "%s: %s", pair->unit, error->message))) {
        ok = file.is_finished || scan_unit(self, pair, unit.job, &unit.lease, &file, error);
        shared->counts->finished += ok && file.is_finished;
    } else {
        log_line(&shared->config->log, LOG_WARNING, "%s", error->message);
        shared->counts->faulty++;
    }
    result_clear(&file.result);
    unit_file_clear(&unit);
    return ok;
}

// The lock lets several processes share a folder. On a file system without locks, each process does
// every unit. The file is opened for writing because NFS locks only such files.
static bool lock_and_compute(ComputeThread *self, const FilePair *pair, Error *error) {
    int lock = open(pair->unit, O_RDWR | O_CLOEXEC);
    bool is_busy = lock >= 0 && file_is_locked_by_another(lock);
    self->shared->counts->busy += is_busy;
    bool ok = is_busy || compute_pair(self, pair, error);
    if (lock >= 0) close(lock);
    return ok;
}

// Opens the next device that no thread has taken, and skips any that fail. If none is left, the
// thread leaves the work to the others. Only the failure of the last device of all is an error.
static bool open_next_device(ComputeThread *self) {
    ComputeShared *shared = self->shared;
    const WorkerConfig *config = shared->config;
    for (size_t i; (i = shared->next_device++) < config->devices->count;) {
        self->device = &config->devices->items[i];
        Error why;
        if (device_runner_open(&self->runner, self->device, config->searches, config->kernel, &why))
            return true;
        device_runner_close(&self->runner);
        if (++shared->skipped_devices == config->devices->count)
            self->failure = why;
        else
            devices_log_skipped(self->device, &why, &config->log);
    }
    return false;
}

// A unit that cannot be read counts as one that the device can run, so that it is reported.
static bool has_kernels_for(const ComputeThread *self, const FilePair *pair) {
    const SearchTable *searches = &self->shared->config->searches;
    bool has_all = true;
    for (size_t i = 0; i < searches->count; i++)
        has_all &= search_runs_on(searches->items[i], self->device);
    if (has_all) return true;
    UnitFile unit;
    const bool has = !unit_file_read(pair->unit, searches, &unit, &(Error){0}) ||
                     search_runs_on(unit.job->search, self->device);
    unit_file_clear(&unit);
    return has;
}

static bool take_pair(const ComputeThread *self, size_t i) {
    PairState *state = &self->shared->states[i];
    if (state->is_taken) return false;
    if (has_kernels_for(self, &self->shared->pairs->items[i]))
        return !atomic_exchange(&state->is_taken, true);
    state->passed_by = self->device;
    return false;
}

// Names each unfinished unit that no device has kernels for.
static void report_passed_units(ComputeShared *shared) {
    for (size_t i = 0; i < shared->pairs->count; i++) {
        ComputeThread passer = {.shared = shared, .device = shared->states[i].passed_by};
        if (passer.device && !shared->states[i].is_taken)
            lock_and_compute(&passer, &shared->pairs->items[i], &(Error){0});
    }
}

static void *compute_thread_run(void *argument) {
    ComputeThread *self = argument;
    ComputeShared *shared = self->shared;
    const WorkerConfig *config = shared->config;
    if (!open_next_device(self)) return NULL;
    self->runner.cooling = cooling_open(self->device, config->max_celsius, &config->log);
    Error error;
    bool ok = true;
    for (size_t i = 0; ok && !flag_is_raised(config->interrupt) && i < shared->pairs->count; i++)
        if (take_pair(self, i)) ok = lock_and_compute(self, &shared->pairs->items[i], &error);
    if (!ok) self->failure = error;
    device_runner_close(&self->runner);
    return NULL;
}

static bool run_threads(ComputeShared *shared, Error *error) {
    const WorkerConfig *config = shared->config;
    const FilePairs *pairs = shared->pairs;
    shared->next_device = shared->skipped_devices = 0;
    size_t wanted = LESSER(config->devices->count, pairs->count), started = 0;
    ComputeThread *threads = calloc(config->devices->count, sizeof *threads);
    if (!threads) return FAIL_MEMORY(error);
    for (ComputeThread *each = threads; started < wanted; started++, each++) {
        *each = (ComputeThread){.shared = shared};
        if (pthread_create(&each->id, NULL, compute_thread_run, each) != 0) break;
    }
    bool ok = started == wanted || FAIL(error, ERROR_SYSTEM, "cannot start a thread");
    for (ComputeThread *each = threads; each < threads + started; each++) {
        pthread_join(each->id, NULL);
        if (ok && each->failure.kind) *error = each->failure, ok = false;
    }
    free(threads);
    return ok;
}

bool offline_compute(const WorkerConfig *config, const FilePairs *pairs, double checkpoint_seconds,
                     ComputeCounts *counts, Error *error) {
    ComputeShared shared = {
        config, pairs, checkpoint_seconds, counts, calloc(pairs->count + 1, sizeof(PairState)),
        0,      0};
    *counts = (ComputeCounts){0};
    if (!shared.states) return FAIL_MEMORY(error);
    const bool ok = run_threads(&shared, error) ||
                    (shared.skipped_devices == config->devices->count &&
                     devices_give_up_opencl(config->devices, error, &config->log) &&
                     run_threads(&shared, error));
    if (ok && !flag_is_raised(config->interrupt)) report_passed_units(&shared);
    free(shared.states);
    return ok;
}
