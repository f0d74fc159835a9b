// A device's scan thread takes each lease that the network thread has fetched, opens its job, scans
// it, and leaves the result in the outbox.
#include "searches/transfer.h"
#include "worker/device_threads.h"
#include "worker/summary.h"

static void note_progress(void *context, const Search *search, LeaseProgress progress,
                          bool ending) {
    DeviceThreads *self = context;
    pthread_mutex_lock(&self->shared->lock);
    self->progress = progress;
    self->status.rate = progress.rate;
    self->wants_lease = ending;
    json_real_set(json_object_get(self->rates, search->name), progress.rate);
    pthread_cond_broadcast(&self->shared->changed);
    pthread_mutex_unlock(&self->shared->lock);
}

// Returns the lease's job, for the caller to close. While a job's input is being downloaded, the
// network thread keeps the lease alive.
static Job *open_job(DeviceThreads *self, const Lease *lease, Error *error) {
    const WorkerConfig *config = &self->shared->config;
    const char *name = json_string_value(json_object_get(lease->spec, "search"));
    const Search *search = name ? search_find(config->searches, name, error) : NULL;
    if (!search || !search->input) {
        Job *job = job_open(config->searches, lease->spec, error);
        if (job) return job;
        return FAIL_NULL(error, ERROR_SYSTEM, "job %lld needs a newer divvy: %s",
                         (long long)lease->job, error->message);
    }
    if (!self->input_job || !json_equal(self->input_job->spec, lease->spec)) {
        job_close(self->input_job);
        self->input_job =
            link_open_job(config->link, config->searches, lease->spec, &self->cancel, error);
    }
    if (self->input_job) return job_share(self->input_job);
    return FAIL_NULL(error, error->kind, "cannot load job %lld: %s", (long long)lease->job,
                     error->message);
}

static void note_job(DeviceThreads *self, const Job *job) {
    pthread_mutex_lock(&self->shared->lock);
    self->status = (DeviceStatus){.job = job->title,
                                  .work_unit = summary_unit(job->search),
                                  .ghz_days_per_work = job_ghz_days_per_work(job),
                                  .credit = self->status.credit};
    pthread_mutex_unlock(&self->shared->lock);
}

// Returns false if the device must stop. A network fault while the job's input is downloaded only
// gives the lease back.
static bool scan_lease(DeviceThreads *self, const Lease *lease, Result *result, Error *error) {
    Job *job = open_job(self, lease, error);
    *result = result_empty(lease);
    if (job) note_job(self, job);
    bool ok = job && device_runner_scan(&self->runner, job, lease, &self->cancel,
                                        (ScanWatcher){note_progress, self}, result, error);
    job_close(job);
    if (job || error->kind != ERROR_NETWORK) return ok;
    log_line(&self->shared->config.log, LOG_WARNING, "%s", error->message);
    return true;
}

// Call this with the lock held. It releases the lock for the length of the scan.
static void scan_next(DeviceThreads *self) {
    WorkerShared *shared = self->shared;
    Lease lease = self->next;
    self->has_next = self->wants_lease = false;
    self->is_scanning = true;
    self->progress = (LeaseProgress){.lease = lease.key};
    flag_set(&self->cancel, false);
    pthread_mutex_unlock(&shared->lock);

    Result result;
    Error error;
    bool ok = scan_lease(self, &lease, &result, &error);
    bool has_work = point_before(lease.span.begin, result.reached);
    lease_clear(&lease);

    pthread_mutex_lock(&shared->lock);
    self->outbox[self->outbox_count++] = (PendingResult){result, .is_unsaved = has_work};
    self->is_scanning = false;
    self->wants_lease = true;
    if (!ok) device_threads_stop(self, &error);
    pthread_cond_broadcast(&shared->changed);
}

void *scan_thread_run(void *argument) {
    DeviceThreads *self = argument;
    pthread_mutex_lock(&self->shared->lock);
    while (!self->stopping) {
        if (self->has_next)
            scan_next(self);
        else
            pthread_cond_wait(&self->shared->changed, &self->shared->lock);
    }
    pthread_mutex_unlock(&self->shared->lock);
    job_close(self->input_job);
    return NULL;
}
