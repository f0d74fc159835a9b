// A device's network thread makes all of its calls to the coordinator: it delivers results, sends
// heartbeats, and fetches the next lease shortly before the device needs one.
//
// Every function here runs with the lock held, and releases it only while it calls or waits.
#include <math.h>

#include "common/base/clock.h"
#include "common/base/version.h"
#include "common/protocol/reply.h"
#include "worker/backoff.h"
#include "worker/device_threads.h"

// A device whose results are rejected this often in a row is broken, and would only waste leases.
enum { MAX_REJECTIONS = 3 };

static const double LONGEST_IDLE_SECONDS = 5;

typedef struct {
    DeviceThreads *threads;
    WorkerShared *shared;
    Random random;
    double retry_at, ask_at, heartbeat_at, heartbeat_seconds;
    unsigned failures, idle_replies, rejections; // Each counts consecutive events.
} NetworkThread;

static json_t *post(NetworkThread *self, const char *path, json_t *body, Error *error) {
    pthread_mutex_unlock(&self->shared->lock);
    json_t *reply = link_post(self->shared->config.link, path, body, &self->shared->give_up, error);
    pthread_mutex_lock(&self->shared->lock);
    return reply;
}

// A fault in the network, or a route that is missing, may clear up and is tried again later. Any
// other refusal by the coordinator will not change, and stops the device.
static void note_failure(NetworkThread *self, const Error *error) {
    if (error->kind != ERROR_NETWORK && error->kind != ERROR_MISSING)
        device_threads_stop(self->threads, error);
    self->retry_at = HUGE_VAL;
    if (self->threads->stopping) return;
    self->retry_at = clock_seconds() + backoff_after_failure(error, self->failures++, &self->random,
                                                             &self->shared->config.log);
}

static void deliver(NetworkThread *self) {
    DeviceThreads *threads = self->threads;
    Result result = threads->outbox[0].result;
    Text credit = threads->status.credit;
    Error error;
    pthread_mutex_unlock(&self->shared->lock);
    Delivery delivery =
        spool_deliver(&self->shared->spool, &result, &self->shared->give_up, &credit, &error);
    pthread_mutex_lock(&self->shared->lock);
    threads->status.credit = credit;
    if (delivery == DELIVERY_FAILED) {
        note_failure(self, &error);
        return;
    }
    result_clear(&result);
    threads->outbox[0] = threads->outbox[1];
    threads->outbox_count--;
    self->failures = self->idle_replies = 0;
    self->ask_at = 0;
    self->rejections = delivery == DELIVERY_REJECTED ? self->rejections + 1 : 0;
    if (self->rejections) log_line(&self->shared->config.log, LOG_WARNING, "%s", error.message);
    if (self->rejections < MAX_REJECTIONS) return;
    error_set(&error, ERROR_SYSTEM,
              "%d results in a row from %s were rejected: check its cooling and clocks",
              MAX_REJECTIONS, threads->runner.device.name.text);
    device_threads_stop(threads, &error);
}

static void give_back_next(DeviceThreads *threads) {
    threads->outbox[threads->outbox_count++] = (PendingResult){result_empty(&threads->next), false};
    lease_clear(&threads->next);
    threads->has_next = false;
}

static Heartbeat leases_held(const DeviceThreads *threads) {
    Heartbeat held = {0};
    if (threads->is_scanning) held.items[held.count++] = threads->progress;
    if (threads->has_next) held.items[held.count++].lease = threads->next.key;
    for (size_t i = 0; i < threads->outbox_count; i++)
        held.items[held.count++].lease = threads->outbox[i].result.lease;
    return held;
}

// A heartbeat that fails is not repeated: the next one is due well before the lease expires.
static void send_heartbeat(NetworkThread *self) {
    DeviceThreads *threads = self->threads;
    Heartbeat held = leases_held(threads);
    Error error;
    json_t *reply = post(self, "/v1/heartbeats", heartbeat_write(&held), &error);
    self->heartbeat_at = clock_seconds() + self->heartbeat_seconds;
    LeaseKeys lost;
    if (reply && lease_keys_read(&lost, reply, "lost", &error)) {
        if (threads->is_scanning && lease_keys_contain(&lost, &threads->progress.lease))
            flag_set(&threads->cancel, true);
        if (threads->has_next && lease_keys_contain(&lost, &threads->next.key))
            give_back_next(threads);
    }
    json_decref(reply);
}

static json_t *write_request(const NetworkThread *self) {
    const WorkerConfig *config = &self->shared->config;
    const Device *device = &self->threads->runner.device;
    // The rates are copied, because the scan thread changes them during the call.
    LeaseRequest request = {.identity = config->identity,
                            .session = self->shared->session,
                            .name = config->name,
                            .device = device->name,
                            .model = device->model,
                            .driver = device->driver,
                            .build = self->shared->build,
                            .rates = json_deep_copy(self->threads->rates),
                            .job = config->job};
    Heartbeat held = leases_held(self->threads);
    for (size_t i = 0; i < held.count; i++)
        request.holding.items[request.holding.count++] = held.items[i].lease;
    json_t *json = lease_request_write(&request);
    json_decref(request.rates);
    return json;
}

static void note_no_work(NetworkThread *self, const json_t *reply) {
    bool all_done = json_is_true(json_object_get(reply, "idle")),
         is_capped = json_is_true(json_object_get(reply, "capped"));
    const WorkerConfig *config = &self->shared->config;
    if (all_done && config->exit_when_idle) device_threads_stop(self->threads, NULL);
    if (!self->idle_replies && !self->threads->is_scanning && !self->threads->stopping &&
        !self->threads->outbox_count)
        log_line(&config->log, LOG_INFO, "%s is waiting for work%s",
                 self->threads->runner.device.name.text,
                 is_capped ? ": this token holds all the leases that it may" : "");
    self->ask_at = clock_seconds() +
                   backoff_seconds(self->idle_replies++, LONGEST_IDLE_SECONDS, &self->random);
}

static void note_version(WorkerShared *shared, const json_t *reply) {
    if (shared->knows_newer_version || !json_is_string(json_object_get(reply, "newer_version")))
        return;
    shared->knows_newer_version = true;
    log_line(&shared->config.log, LOG_INFO,
             "the coordinator runs divvy %s, and this is " DIVVY_VERSION
             ". This worker goes on working; the search's page may have the newer package",
             reply_text(reply, "newer_version").text);
}

static bool take_reply(NetworkThread *self, const json_t *reply, Error *error) {
    DeviceThreads *threads = self->threads;
    const json_t *lease = json_object_get(reply, "lease");
    note_version(self->shared, reply);
    if (json_is_null(lease)) return note_no_work(self, reply), true;
    if (!lease_read(&threads->next, lease, error)) {
        lease_clear(&threads->next);
        return FAIL(error, ERROR_NETWORK, "the reply is not a lease: %s", error->message);
    }
    self->heartbeat_seconds = fmax(threads->next.heartbeat_seconds, 0.01);
    if (!threads->is_scanning) self->heartbeat_at = clock_seconds() + self->heartbeat_seconds;
    self->idle_replies = 0;
    threads->has_next = true;
    pthread_cond_broadcast(&self->shared->changed);
    return true;
}

static void ask(NetworkThread *self) {
    Error error;
    json_t *reply = post(self, "/v1/leases", write_request(self), &error);
    if (reply && take_reply(self, reply, &error))
        self->failures = 0;
    else
        note_failure(self, &error);
    json_decref(reply);
}

// Does the most urgent task, or waits for one. Delivering a result comes before asking for a lease.
static void do_next_task(NetworkThread *self) {
    DeviceThreads *threads = self->threads;
    double now = clock_seconds();
    bool holds_any = leases_held(threads).count, may_lease = now < self->shared->leasing_ends;
    bool needs_lease = threads->wants_lease && !threads->has_next && !threads->outbox_count;
    double deliver_at =
        threads->outbox_count && !threads->outbox[0].is_unsaved ? self->retry_at : HUGE_VAL;
    double heartbeat_at = holds_any && !threads->stopping ? self->heartbeat_at : HUGE_VAL;
    double ask_at = needs_lease && may_lease && !threads->stopping
                        ? fmax(self->retry_at, self->ask_at)
                        : HUGE_VAL;

    if (threads->stopping && threads->has_next)
        give_back_next(threads);
    else if (!may_lease && !holds_any)
        device_threads_stop(threads, NULL);
    else if (deliver_at <= now)
        deliver(self);
    else if (ask_at <= now)
        ask(self);
    else if (heartbeat_at <= now)
        send_heartbeat(self);
    else
        clock_condition_wait(&self->shared->changed, &self->shared->lock,
                             fmin(fmin(deliver_at, heartbeat_at), fmin(ask_at, now + 1)) - now);
}

// A device that is stopping tries once to deliver its results. Any that fail stay in the spool.
static bool is_done(const NetworkThread *self) {
    const DeviceThreads *threads = self->threads;
    if (!threads->stopping || threads->is_scanning || threads->has_next ||
        device_threads_unsaved(self->threads))
        return false;
    return !threads->outbox_count || self->retry_at > clock_seconds();
}

void *network_thread_run(void *argument) {
    DeviceThreads *threads = argument;
    NetworkThread self = {.threads = threads, .shared = threads->shared, .random = random_secret()};
    pthread_mutex_lock(&self.shared->lock);
    while (!is_done(&self)) do_next_task(&self);
    while (threads->outbox_count) result_clear(&threads->outbox[--threads->outbox_count].result);
    threads->finished = true;
    pthread_cond_broadcast(&self.shared->changed);
    pthread_mutex_unlock(&self.shared->lock);
    return NULL;
}
