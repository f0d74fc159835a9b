// A station's courier: delivers results, sends heartbeats and fetches the next lease.
// Its functions run with the lock held, and let go of it only during a call.
#include <math.h>

#include "common/base/clock.h"
#include "worker/backoff.h"
#include "worker/device_threads.h"

// A device whose results fail this often in a row is broken, and would only waste leases.
enum { MAX_REJECTIONS = 3 };

static const double LONGEST_IDLE_SECONDS = 5;

typedef struct {
    Station *station;
    Crew *crew;
    Random random;
    double retry_at, ask_at, heartbeat_at, heartbeat_seconds;
    unsigned failures, idle_replies, rejections; // each in a row
} Courier;

static json_t *post(Courier *self, const char *path, json_t *body, Error *error) {
    pthread_mutex_unlock(&self->crew->lock);
    json_t *reply = link_post(self->crew->config.link, path, body, &self->crew->give_up, error);
    pthread_mutex_lock(&self->crew->lock);
    return reply;
}

// Only trouble on the way is worth waiting out. The coordinator's own refusal will not change.
static void note_failure(Courier *self, const Error *error) {
    if (error->kind != ERROR_NETWORK && error->kind != ERROR_MISSING)
        station_stop(self->station, error);
    if (self->station->stopping)
        self->retry_at = HUGE_VAL;
    else
        self->retry_at =
            clock_seconds() +
            backoff_after_failure(error, self->failures++, &self->random, &self->crew->config.log);
}

static void deliver(Courier *self) {
    Station *station = self->station;
    Result result = station->outbox[0].result;
    Error error;
    pthread_mutex_unlock(&self->crew->lock);
    Delivery delivery = spool_deliver(&self->crew->spool, &result, &self->crew->give_up, &error);
    pthread_mutex_lock(&self->crew->lock);
    if (delivery == DELIVERY_FAILED) {
        note_failure(self, &error);
        return;
    }
    result_clear(&result);
    station->outbox[0] = station->outbox[1];
    station->outbox_count--;
    self->failures = self->idle_replies = 0;
    self->ask_at = 0;
    self->rejections = delivery == DELIVERY_REJECTED ? self->rejections + 1 : 0;
    if (self->rejections) log_line(&self->crew->config.log, LOG_WARNING, "%s", error.message);
    if (self->rejections < MAX_REJECTIONS) return;
    error_set(&error, ERROR_SYSTEM,
              "%d results in a row from %s were rejected: check its cooling and clocks",
              MAX_REJECTIONS, station->rig.device.name.text);
    station_stop(station, &error);
}

static void give_back_next(Station *station) {
    station->outbox[station->outbox_count++] = (Letter){result_empty(&station->next), false};
    lease_clear(&station->next);
    station->has_next = false;
}

static Heartbeat leases_in_hand(const Station *station) {
    Heartbeat held = {0};
    if (station->is_scanning) held.items[held.count++] = station->pulse;
    if (station->has_next) held.items[held.count++].lease = station->next.key;
    for (size_t i = 0; i < station->outbox_count; i++)
        held.items[held.count++].lease = station->outbox[i].result.lease;
    return held;
}

// A heartbeat that fails is not repeated: the next one is due well before the lease expires.
static void send_heartbeat(Courier *self) {
    Station *station = self->station;
    Heartbeat held = leases_in_hand(station);
    Error error;
    json_t *reply = post(self, "/v1/heartbeats", heartbeat_write(&held), &error);
    self->heartbeat_at = clock_seconds() + self->heartbeat_seconds;
    LeaseKeys lost;
    if (reply && lease_keys_read(&lost, reply, "lost", &error)) {
        if (station->is_scanning && lease_keys_contain(&lost, &station->pulse.lease))
            flag_set(&station->cancel, true);
        if (station->has_next && lease_keys_contain(&lost, &station->next.key))
            give_back_next(station);
    }
    json_decref(reply);
}

static json_t *write_request(const Courier *self) {
    const WorkerConfig *config = &self->crew->config;
    const Device *device = &self->station->rig.device;
    LeaseRequest request = {.identity = config->identity,
                            .session = self->crew->session,
                            .name = config->name,
                            .device = device->name,
                            .model = device->model,
                            .driver = device->driver,
                            .build = worker_build(),
                            .rates = json_deep_copy(self->station->rates), // they change meanwhile
                            .job = config->job};
    Heartbeat held = leases_in_hand(self->station);
    for (size_t i = 0; i < held.count; i++)
        request.holding.items[request.holding.count++] = held.items[i].lease;
    json_t *json = lease_request_write(&request);
    json_decref(request.rates);
    return json;
}

static void note_no_work(Courier *self, bool all_done, bool is_capped) {
    const WorkerConfig *config = &self->crew->config;
    if (all_done && config->exit_when_idle) station_stop(self->station, NULL);
    if (!self->idle_replies && !self->station->is_scanning && !self->station->stopping &&
        !self->station->outbox_count)
        log_line(&config->log, LOG_INFO, "%s is waiting for work%s",
                 self->station->rig.device.name.text,
                 is_capped ? ": this token holds all the leases that it may" : "");
    self->ask_at = clock_seconds() +
                   backoff_seconds(self->idle_replies++, LONGEST_IDLE_SECONDS, &self->random);
}

static bool take_reply(Courier *self, const json_t *reply, Error *error) {
    Station *station = self->station;
    const json_t *lease = json_object_get(reply, "lease");
    if (json_is_null(lease)) {
        note_no_work(self, json_is_true(json_object_get(reply, "idle")),
                     json_is_true(json_object_get(reply, "capped")));
        return true;
    }
    if (!lease_read(&station->next, lease, error)) {
        lease_clear(&station->next);
        return FAIL(error, ERROR_NETWORK, "the reply is not a lease: %s", error->message);
    }
    self->heartbeat_seconds = fmax(station->next.heartbeat_seconds, 0.01);
    if (!station->is_scanning) self->heartbeat_at = clock_seconds() + self->heartbeat_seconds;
    self->idle_replies = 0;
    station->has_next = true;
    pthread_cond_broadcast(&self->crew->changed);
    return true;
}

static void ask(Courier *self) {
    Error error;
    json_t *reply = post(self, "/v1/leases", write_request(self), &error);
    if (reply && take_reply(self, reply, &error))
        self->failures = 0;
    else
        note_failure(self, &error);
    json_decref(reply);
}

// Does the most urgent errand, or waits for one. Results go before new leases.
static void run_errand(Courier *self) {
    Station *station = self->station;
    double now = clock_seconds();
    bool holds_any = leases_in_hand(station).count, may_lease = now < self->crew->leasing_ends;
    bool needs_lease = station->wants_lease && !station->has_next && !station->outbox_count;
    double deliver_at =
        station->outbox_count && !station->outbox[0].is_unsaved ? self->retry_at : HUGE_VAL;
    double heartbeat_at = holds_any && !station->stopping ? self->heartbeat_at : HUGE_VAL;
    double ask_at = needs_lease && may_lease && !station->stopping
                        ? fmax(self->retry_at, self->ask_at)
                        : HUGE_VAL;

    if (station->stopping && station->has_next)
        give_back_next(station);
    else if (!may_lease && !holds_any)
        station_stop(station, NULL);
    else if (deliver_at <= now)
        deliver(self);
    else if (ask_at <= now)
        ask(self);
    else if (heartbeat_at <= now)
        send_heartbeat(self);
    else
        clock_condition_wait(&self->crew->changed, &self->crew->lock,
                             fmin(fmin(deliver_at, heartbeat_at), fmin(ask_at, now + 1)) - now);
}

// Once it is stopping, a station makes one try at handing in. What fails stays in the spool.
static bool is_done(const Courier *self) {
    const Station *station = self->station;
    if (!station->stopping || station->is_scanning || station->has_next ||
        station_unsaved(self->station))
        return false;
    return !station->outbox_count || self->retry_at > clock_seconds();
}

void *station_courier(void *argument) {
    Station *station = argument;
    Courier self = {.station = station, .crew = station->crew, .random = random_secret()};
    pthread_mutex_lock(&self.crew->lock);
    while (!is_done(&self)) run_errand(&self);
    while (station->outbox_count) result_clear(&station->outbox[--station->outbox_count].result);
    station->finished = true;
    pthread_cond_broadcast(&self.crew->changed);
    pthread_mutex_unlock(&self.crew->lock);
    return NULL;
}
