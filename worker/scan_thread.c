// A station's scanning thread, and its clerk.
#include "worker/device_threads.h"

#include "searches/transfer.h"

void station_stop(Station *station, const Error *failure) {
    const WorkerConfig *config = &station->crew->config;
    if (failure && !station->failure.kind) {
        station->failure = *failure;
        // With other devices still at work, it may be long before the worker ends and reports this.
        if (config->devices->count > 1 && failure->kind != ERROR_DENIED)
            log_line(&config->log, LOG_WARNING, "%s stops: %s", station->rig.device.name.text,
                     failure->message);
    }
    station->stopping = true;
    flag_set(&station->cancel, true);
    pthread_cond_broadcast(&station->crew->changed);
}

static void watch(void *context, const Search *search, LeaseProgress pulse, bool ending) {
    Station *station = context;
    pthread_mutex_lock(&station->crew->lock);
    station->pulse = pulse;
    station->wants_lease = ending;
    json_real_set(json_object_get(station->rates, search->name), pulse.rate);
    pthread_cond_broadcast(&station->crew->changed);
    pthread_mutex_unlock(&station->crew->lock);
}

// Returns the lease's job, for the caller to close. While a job's input is being downloaded, the
// network thread keeps the lease alive.
static Job *open_job(Station *station, const Lease *lease, Error *error) {
    const WorkerConfig *config = &station->crew->config;
    const char *name = json_string_value(json_object_get(lease->spec, "search"));
    const Search *search = name ? search_find(config->searches, name, error) : NULL;
    if (!search || !search->input) {
        Job *job = job_open(config->searches, lease->spec, error);
        return job ? job
                   : FAIL_NULL(error, ERROR_SYSTEM, "job %lld needs a newer divvy: %s",
                               (long long)lease->job, error->message);
    }
    if (!station->loaded || !json_equal(station->loaded->spec, lease->spec)) {
        job_close(station->loaded);
        station->loaded =
            link_open_job(config->link, config->searches, lease->spec, &station->cancel, error);
    }
    if (station->loaded) return job_share(station->loaded);
    return FAIL_NULL(error, error->kind, "cannot load job %lld: %s", (long long)lease->job,
                     error->message);
}

// Trouble on the way only gives the lease back.
static bool scan_lease(Station *station, const Lease *lease, Result *result, Error *error) {
    Job *job = open_job(station, lease, error);
    if (job) {
        bool ok = rig_scan(&station->rig, job, lease, &station->cancel,
                           (RigWatcher){watch, station}, result, error);
        return job_close(job), ok;
    }
    *result = result_empty(lease);
    if (error->kind != ERROR_NETWORK) return false;
    log_line(&station->crew->config.log, LOG_WARNING, "%s", error->message);
    return true;
}

// Called with the lock held, and lets go of it meanwhile.
static void scan_next(Station *station) {
    Crew *crew = station->crew;
    Lease lease = station->next;
    station->has_next = station->wants_lease = false;
    station->is_scanning = true;
    station->pulse = (LeaseProgress){.lease = lease.key};
    flag_set(&station->cancel, false);
    pthread_mutex_unlock(&crew->lock);

    Result result;
    Error error;
    bool ok = scan_lease(station, &lease, &result, &error);
    bool has_work = point_before(lease.span.begin, result.reached);
    lease_clear(&lease);

    pthread_mutex_lock(&crew->lock);
    station->outbox[station->outbox_count++] = (Letter){result, has_work};
    station->is_scanning = false;
    station->wants_lease = true;
    if (!ok) station_stop(station, &error);
    pthread_cond_broadcast(&crew->changed);
}

void *station_scan(void *argument) {
    Station *station = argument;
    pthread_mutex_lock(&station->crew->lock);
    while (!station->stopping) {
        if (station->has_next)
            scan_next(station);
        else
            pthread_cond_wait(&station->crew->changed, &station->crew->lock);
    }
    pthread_mutex_unlock(&station->crew->lock);
    job_close(station->loaded);
    return NULL;
}

Letter *station_unsaved(Station *station) {
    for (size_t i = 0; i < station->outbox_count; i++)
        if (station->outbox[i].is_unsaved) return &station->outbox[i];
    return NULL;
}

// The courier leaves an unsaved letter alone, but may move it up the outbox.
void *station_clerk(void *argument) {
    Station *station = argument;
    Crew *crew = station->crew;
    pthread_mutex_lock(&crew->lock);
    while (!station->stopping || station->is_scanning || station_unsaved(station)) {
        if (!station_unsaved(station)) {
            pthread_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        Result result = station_unsaved(station)->result;
        pthread_mutex_unlock(&crew->lock);
        spool_save(&crew->spool, &result);
        pthread_mutex_lock(&crew->lock);
        station_unsaved(station)->is_unsaved = false;
        pthread_cond_broadcast(&crew->changed);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}
