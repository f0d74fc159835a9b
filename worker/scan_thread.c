// A threads's scanning thread, and its clerk.
#include "searches/transfer.h"
#include "worker/device_threads.h"

static void note_progress(void *context, const Search *search, LeaseProgress progress,
                          bool ending) {
    DeviceThreads *threads = context;
    pthread_mutex_lock(&threads->shared->lock);
    threads->progress = progress;
    threads->wants_lease = ending;
    json_real_set(json_object_get(threads->rates, search->name), progress.rate);
    pthread_cond_broadcast(&threads->shared->changed);
    pthread_mutex_unlock(&threads->shared->lock);
}

// Returns the lease's job, for the caller to close. While a job's input is being downloaded, the
// network thread keeps the lease alive.
static Job *open_job(DeviceThreads *threads, const Lease *lease, Error *error) {
    const WorkerConfig *config = &threads->shared->config;
    const char *name = json_string_value(json_object_get(lease->spec, "search"));
    const Search *search = name ? search_find(config->searches, name, error) : NULL;
    if (!search || !search->input) {
        Job *job = job_open(config->searches, lease->spec, error);
        return job ? job
                   : FAIL_NULL(error, ERROR_SYSTEM, "job %lld needs a newer divvy: %s",
                               (long long)lease->job, error->message);
    }
    if (!threads->input_job || !json_equal(threads->input_job->spec, lease->spec)) {
        job_close(threads->input_job);
        threads->input_job =
            link_open_job(config->link, config->searches, lease->spec, &threads->cancel, error);
    }
    if (threads->input_job) return job_share(threads->input_job);
    return FAIL_NULL(error, error->kind, "cannot load job %lld: %s", (long long)lease->job,
                     error->message);
}

// Trouble on the way only gives the lease back.
static bool scan_lease(DeviceThreads *threads, const Lease *lease, Result *result, Error *error) {
    Job *job = open_job(threads, lease, error);
    if (job) {
        bool ok = device_runner_scan(&threads->runner, job, lease, &threads->cancel,
                                     (ScanWatcher){note_progress, threads}, result, error);
        return job_close(job), ok;
    }
    *result = result_empty(lease);
    if (error->kind != ERROR_NETWORK) return false;
    log_line(&threads->shared->config.log, LOG_WARNING, "%s", error->message);
    return true;
}

// Called with the lock held, and lets go of it meanwhile.
static void scan_next(DeviceThreads *threads) {
    WorkerShared *shared = threads->shared;
    Lease lease = threads->next;
    threads->has_next = threads->wants_lease = false;
    threads->is_scanning = true;
    threads->progress = (LeaseProgress){.lease = lease.key};
    flag_set(&threads->cancel, false);
    pthread_mutex_unlock(&shared->lock);

    Result result;
    Error error;
    bool ok = scan_lease(threads, &lease, &result, &error);
    bool has_work = point_before(lease.span.begin, result.reached);
    lease_clear(&lease);

    pthread_mutex_lock(&shared->lock);
    threads->outbox[threads->outbox_count++] = (PendingResult){result, has_work};
    threads->is_scanning = false;
    threads->wants_lease = true;
    if (!ok) device_threads_stop(threads, &error);
    pthread_cond_broadcast(&shared->changed);
}

void *scan_thread_run(void *argument) {
    DeviceThreads *threads = argument;
    pthread_mutex_lock(&threads->shared->lock);
    while (!threads->stopping) {
        if (threads->has_next)
            scan_next(threads);
        else
            pthread_cond_wait(&threads->shared->changed, &threads->shared->lock);
    }
    pthread_mutex_unlock(&threads->shared->lock);
    job_close(threads->input_job);
    return NULL;
}
