// Starts and stops a worker: it tests each device, delivers the results of an earlier run, and runs
// three threads for each device.
#include "worker/worker.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/base/version.h"
#include "kernels/backends.h"
#include "worker/backoff.h"
#include "worker/device_threads.h"

// A stopping worker waits this long for the coordinator to take its last results.
static const double LAST_DELIVERY_SECONDS = 1.5;

struct Worker {
    WorkerShared shared;
    pthread_t thread_ids[3 * MAX_DEVICES];
    size_t thread_count, device_count;
    DeviceThreads devices[];
};

Text worker_build(void) {
    return text_of("divvy " DIVVY_VERSION " (%s)", backends_toolkits().text);
}

static void close_device(DeviceThreads *threads) {
    device_runner_close(&threads->runner);
    json_decref(threads->rates);
}

static bool open_device(Worker *worker, const Device *device, Error *error) {
    const WorkerConfig *config = &worker->shared.config;
    DeviceThreads *threads = &worker->devices[worker->device_count++];
    *threads = (DeviceThreads){
        .shared = &worker->shared, .rates = json_object(), .wants_lease = true, .finished = true};
    // The coordinator hands out only the searches that have a rate.
    Text lacked = {""};
    for (size_t i = 0; i < config->searches.count; i++) {
        const Search *search = config->searches.items[i];
        if (!search_runs_on(search, device))
            lacked = text_of("%s%s%s", lacked.text, *lacked.text ? ", " : "", search->name);
        else if (json_object_set_new(threads->rates, search->name, json_real(0)) != 0)
            return FAIL_MEMORY(error);
    }
    if (!device_runner_open(&threads->runner, device, config->searches, config->kernel, error))
        return false;
    log_line(&config->log, LOG_INFO, "%s (%s) passed its self-test", device->name.text,
             device->model.text);
    if (*lacked.text)
        log_line(&config->log, LOG_INFO,
                 "%s has no kernels for these searches, and takes no units of them: %s",
                 device->name.text, lacked.text);
    threads->runner.cooling = cooling_open(device, config->max_celsius, &config->log);
    return true;
}

// Skips a device that cannot be opened or fails its self-test, unless no other is left.
static bool open_devices(Worker *worker, Error *error) {
    const WorkerConfig *config = &worker->shared.config;
    DeviceList *devices = config->devices;
    for (size_t i = 0; i < devices->count; i++) {
        const Device device = devices->items[i];
        if (open_device(worker, &device, error)) {
            devices->items[worker->device_count - 1] = device;
            continue;
        }
        close_device(&worker->devices[--worker->device_count]);
        if (!worker->device_count && i + 1 == devices->count)
            return devices_give_up_opencl(devices, error, &config->log) &&
                   open_device(worker, &devices->items[0], error);
        devices_log_skipped(&device, error, &config->log);
    }
    devices->count = worker->device_count;
    return true;
}

// Old results must go before the first request for a lease, because that request tells the
// coordinator to reopen whatever the last run still held.
static bool deliver_old_results(const WorkerShared *shared, Error *error) {
    const Flag *interrupt = shared->config.interrupt;
    Random random = random_secret();
    for (unsigned failures = 0; !spool_deliver_all(&shared->spool, interrupt, error); failures++) {
        if (error->kind != ERROR_NETWORK) return false;
        double until =
            clock_seconds() + backoff_after_failure(error, failures, &random, &shared->config.log);
        while (clock_seconds() < until && !flag_is_raised(interrupt)) clock_sleep(0.05);
        if (flag_is_raised(interrupt)) return false;
    }
    return true;
}

static bool start_devices(Worker *worker, Error *error) {
    static void *(*const bodies[])(void *) = {scan_thread_run, saver_thread_run,
                                              network_thread_run};
    double limit = worker->shared.config.leasing_seconds;
    worker->shared.leasing_ends = limit > 0 ? clock_seconds() + limit : HUGE_VAL;
    bool ok = true;
    pthread_mutex_lock(&worker->shared.lock);
    for (size_t i = 0; ok && i < worker->device_count; i++) {
        for (size_t j = 0; ok && j < COUNT_OF(bodies); j++, worker->thread_count += ok)
            ok = pthread_create(&worker->thread_ids[worker->thread_count], NULL, bodies[j],
                                &worker->devices[i]) == 0;
        worker->devices[i].finished = !ok;
    }
    pthread_mutex_unlock(&worker->shared.lock);
    return ok || FAIL(error, ERROR_SYSTEM, "cannot start a thread");
}

Worker *worker_start(const WorkerConfig *config, Error *error) {
    Worker *worker = calloc(1, sizeof *worker + config->devices->count * sizeof(DeviceThreads));
    if (!worker) return NO_MEMORY(error);
    WorkerShared *shared = &worker->shared;
    Random random = random_secret();
    shared->config = *config;
    shared->spool = (Spool){config->spool, config->link, &shared->config.log, config->searches,
                            config->has_live_lines};
    shared->build = worker_build();
    shared->session = random_key(&random);
    pthread_mutex_init(&shared->lock, NULL);
    clock_condition_init(&shared->changed);

    if (open_devices(worker, error) && deliver_old_results(shared, error) &&
        start_devices(worker, error))
        return worker;
    Error ignored;
    worker_stop(worker, &ignored);
    return NULL;
}

static bool all_finished(const Worker *worker) {
    for (size_t i = 0; i < worker->device_count; i++)
        if (!worker->devices[i].finished) return false;
    return true;
}

bool worker_wait(Worker *worker, double seconds) {
    WorkerShared *shared = &worker->shared;
    double until = clock_seconds() + seconds;
    pthread_mutex_lock(&shared->lock);
    while (!all_finished(worker) && (seconds = until - clock_seconds()) > 0)
        clock_condition_wait(&shared->changed, &shared->lock, seconds);
    bool finished = all_finished(worker);
    pthread_mutex_unlock(&shared->lock);
    return finished;
}

DeviceStatus worker_device_status(Worker *worker, size_t device) {
    const DeviceThreads *threads = &worker->devices[device];
    pthread_mutex_lock(&worker->shared.lock);
    DeviceStatus status = threads->status;
    if (!threads->is_scanning && !threads->has_next) status.job = (Text){""};
    if (threads->finished) status.job = text_of("stopped"), status.rate = 0;
    pthread_mutex_unlock(&worker->shared.lock);
    if (!status.work_unit) status.work_unit = "";
    return status;
}

bool worker_stop(Worker *worker, Error *error) {
    WorkerShared *shared = &worker->shared;
    pthread_mutex_lock(&shared->lock);
    for (size_t i = 0; i < worker->device_count; i++)
        device_threads_stop(&worker->devices[i], NULL);
    pthread_mutex_unlock(&shared->lock);
    worker_wait(worker, LAST_DELIVERY_SECONDS);
    flag_set(&shared->give_up, true);
    for (size_t i = 0; i < worker->thread_count; i++) pthread_join(worker->thread_ids[i], NULL);

    bool ok = true;
    for (size_t i = 0; i < worker->device_count; i++) {
        DeviceThreads *threads = &worker->devices[i];
        if (ok && threads->failure.kind) *error = threads->failure, ok = false;
        close_device(threads);
    }
    pthread_cond_destroy(&shared->changed);
    pthread_mutex_destroy(&shared->lock);
    free(worker);
    return ok;
}
