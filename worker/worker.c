// Starting and stopping a worker's stations.
#include "worker/worker.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/base/version.h"
#include "kernels/backends.h"
#include "worker/backoff.h"
#include "worker/device_threads.h"

// A stopping worker waits this long for the coordinator to take its last results.
static const double HAND_IN_SECONDS = 1.5;

struct Worker {
    Crew crew;
    pthread_t threads[3 * MAX_DEVICES];
    size_t thread_count, station_count;
    Station stations[];
};

Text worker_build(void) {
    return text_of("divvy " DIVVY_VERSION " (%s)", backends_toolkits().text);
}

static bool open_station(Worker *worker, const Device *device, Error *error) {
    const WorkerConfig *config = &worker->crew.config;
    Station *station = &worker->stations[worker->station_count++];
    *station = (Station){
        .crew = &worker->crew, .rates = json_object(), .wants_lease = true, .finished = true};
    for (size_t i = 0; i < config->searches.count; i++)
        if (json_object_set_new(station->rates, config->searches.items[i]->name, json_real(0)) != 0)
            return FAIL_MEMORY(error);
    if (!rig_open(&station->rig, device, config->searches, config->kernel, error)) return false;
    log_line(&config->log, LOG_INFO, "%s (%s) passed its self-test", device->name.text,
             device->model.text);
    return true;
}

// This comes before the first request for a lease, which tells the coordinator to reopen whatever
// the last run still held.
static bool deliver_old_results(const Crew *crew, Error *error) {
    const Flag *interrupt = crew->config.interrupt;
    Random random = random_secret();
    for (unsigned failures = 0; !spool_deliver_all(&crew->spool, interrupt, error); failures++) {
        if (error->kind != ERROR_NETWORK) return false;
        double until =
            clock_seconds() + backoff_after_failure(error, failures, &random, &crew->config.log);
        while (clock_seconds() < until && !flag_is_raised(interrupt)) clock_sleep(0.05);
        if (flag_is_raised(interrupt)) return false;
    }
    return true;
}

static bool start_thread(Worker *worker, void *(*body)(void *), Station *station, Error *error) {
    if (pthread_create(&worker->threads[worker->thread_count], NULL, body, station) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot start a thread");
    worker->thread_count++;
    return true;
}

static bool start_stations(Worker *worker, Error *error) {
    double limit = worker->crew.config.leasing_seconds;
    worker->crew.leasing_ends = limit > 0 ? clock_seconds() + limit : HUGE_VAL;
    bool ok = true;
    pthread_mutex_lock(&worker->crew.lock);
    for (Station *station = worker->stations;
         ok && station < worker->stations + worker->station_count; station++) {
        ok = start_thread(worker, station_scan, station, error) &&
             start_thread(worker, station_clerk, station, error) &&
             start_thread(worker, station_courier, station, error);
        station->finished = !ok;
    }
    pthread_mutex_unlock(&worker->crew.lock);
    return ok;
}

Worker *worker_start(const WorkerConfig *config, Error *error) {
    Worker *worker = calloc(1, sizeof *worker + config->devices->count * sizeof(Station));
    if (!worker) return NO_MEMORY(error);
    Crew *crew = &worker->crew;
    Random random = random_secret();
    crew->config = *config;
    crew->spool = (Spool){config->spool, config->link, &crew->config.log};
    crew->session = random_key(&random);
    pthread_mutex_init(&crew->lock, NULL);
    clock_condition_init(&crew->changed);

    bool ok = true;
    for (size_t i = 0; ok && i < config->devices->count; i++)
        ok = open_station(worker, &config->devices->items[i], error);
    if (ok && deliver_old_results(crew, error) && start_stations(worker, error)) return worker;
    Error ignored;
    worker_stop(worker, &ignored);
    return NULL;
}

static bool all_finished(const Worker *worker) {
    for (size_t i = 0; i < worker->station_count; i++)
        if (!worker->stations[i].finished) return false;
    return true;
}

bool worker_wait(Worker *worker, double seconds) {
    Crew *crew = &worker->crew;
    double until = clock_seconds() + seconds;
    pthread_mutex_lock(&crew->lock);
    while (!all_finished(worker) && (seconds = until - clock_seconds()) > 0)
        clock_condition_wait(&crew->changed, &crew->lock, seconds);
    bool finished = all_finished(worker);
    pthread_mutex_unlock(&crew->lock);
    return finished;
}

bool worker_stop(Worker *worker, Error *error) {
    Crew *crew = &worker->crew;
    pthread_mutex_lock(&crew->lock);
    for (size_t i = 0; i < worker->station_count; i++) station_stop(&worker->stations[i], NULL);
    pthread_mutex_unlock(&crew->lock);
    worker_wait(worker, HAND_IN_SECONDS);
    flag_set(&crew->give_up, true);
    for (size_t i = 0; i < worker->thread_count; i++) pthread_join(worker->threads[i], NULL);

    bool ok = true;
    for (Station *station = worker->stations; station < worker->stations + worker->station_count;
         station++) {
        if (ok && station->failure.kind) *error = station->failure, ok = false;
        rig_close(&station->rig);
        json_decref(station->rates);
    }
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
    free(worker);
    return ok;
}
