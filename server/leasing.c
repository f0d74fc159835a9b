// Handing out units, and keeping or ending their leases.
#include <math.h>
#include <stdlib.h>

#include "server/handlers.h"

// Several heartbeats may be lost before a lease expires; and progress shows within a unit.
static double heartbeat_seconds(const CoordinatorConfig *config) {
    return fmin(config->lease_seconds / 4, config->unit_seconds / 6);
}

static json_t *describe(Coordinator *coordinator, const LeaseRecord *record) {
    Lease lease = {.key = record->key,
                   .job = record->job,
                   .spec = ledger_job_spec(coordinator->ledger, record->job),
                   .span = record->span,
                   .tags = record->challenge.tags,
                   .heartbeat_seconds = heartbeat_seconds(&coordinator->config)};
    json_t *reply = json_pack("{s:o}", "lease", lease_write(&lease));
    lease_clear(&lease);
    return reply;
}

// Cuts the front off an open unit, to suit the worker's speed, and draws its ringers.
static void cut_lease(Coordinator *coordinator, const LeaseRequest *request, Unit open, double due,
                      LeaseRecord *record) {
    Job *job = coordinator_job(coordinator, open.job);
    if (!job) return;
    const Search *search = job->search;
    double rate = json_number_value(json_object_get(request->rates, search->name));
    double work = rate > 0 ? rate * coordinator->config.unit_seconds : search->first_work;
    work = fmin(work, ledger_job_room(coordinator->ledger, open.job));
    record->key = random_key(&coordinator->config.random);
    record->job = open.job;
    record->span = (Span){open.span.begin, search->host->cut(job, open.span, work)};
    Error error;
    if (search->host->challenge(job, record->span, &coordinator->config.random, &record->challenge,
                                &error))
        ledger_lease_add(coordinator->ledger, record, due, rate);
    else
        ledger_fail(coordinator->ledger, &error);
    job_close(job);
}

// A new session means that the worker was restarted, so what it held is open again at once.
static int64_t greet(Coordinator *coordinator, const LeaseRequest *request) {
    int64_t session = ledger_session_find(coordinator->ledger, &request->session);
    if (session) return session;
    int reopened = ledger_leases_end_of_identity(coordinator->ledger, &request->identity);
    log_line(&coordinator->config.log, LOG_INFO, "worker %s joined, with %s%s", request->name.text,
             request->build.text, reopened ? "; the units that it held are open again" : "");
    return ledger_session_add(coordinator->ledger, request);
}

// Fills in the record and returns true if there is a lease to give.
static bool find_lease(Coordinator *coordinator, const LeaseRequest *request, JobFilter filter,
                       double due, LeaseRecord *record) {
    Ledger *ledger = coordinator->ledger;
    record->session = greet(coordinator, request);
    record->worker = ledger_worker_seen(ledger, request);

    // A lease that the worker does not know it holds is one whose reply was lost.
    LeaseKeys held = ledger_leases_held(ledger, record->worker, record->session);
    for (size_t i = 0; i < held.count; i++)
        if (!lease_keys_contain(&request->holding, &held.items[i]))
            return ledger_lease_renew(ledger, &(Pulse){.lease = held.items[i]}, due) &&
                   ledger_lease_find(ledger, &held.items[i], record);

    Unit open;
    if (held.count == WORKER_MAX_LEASES || !ledger_unit_first_open(ledger, filter, &open))
        return false;
    cut_lease(coordinator, request, open, due, record);
    return true;
}

json_t *handle_lease(Coordinator *coordinator, const json_t *body, Moment now, Error *error) {
    LeaseRequest request;
    if (!lease_request_read(&request, body, error)) return NULL;
    char *searches = wire_dump(request.rates);
    if (!searches) return NO_MEMORY(error);
    JobFilter filter = {searches, request.job};

    ledger_begin(coordinator->ledger, now);
    LeaseRecord record = {0};
    Unit pending;
    json_t *reply =
        find_lease(coordinator, &request, filter, now.steady + coordinator->config.lease_seconds,
                   &record)
            ? describe(coordinator, &record)
            : json_pack("{s:n, s:b}", "lease", "idle",
                        !ledger_unit_first_pending(coordinator->ledger, filter, &pending));
    challenge_clear(&record.challenge);
    free(searches);
    return coordinator_commit(coordinator, reply, error);
}

json_t *handle_heartbeat(Coordinator *coordinator, const json_t *body, Moment now, Error *error) {
    Heartbeat heartbeat;
    if (!heartbeat_read(&heartbeat, body, error)) return NULL;
    ledger_begin(coordinator->ledger, now);
    LeaseKeys lost = {0};
    for (const Pulse *pulse = heartbeat.items; pulse < heartbeat.items + heartbeat.count; pulse++) {
        ledger_worker_seen_by_lease(coordinator->ledger, &pulse->lease);
        if (!ledger_lease_renew(coordinator->ledger, pulse,
                                now.steady + coordinator->config.lease_seconds))
            lost.items[lost.count++] = pulse->lease;
    }
    return coordinator_commit(coordinator, json_pack("{s:o}", "lost", lease_keys_write(&lost)),
                              error);
}

void coordinator_expire(Coordinator *coordinator, Moment now) {
    ledger_begin(coordinator->ledger, now);
    int expired = ledger_leases_end_overdue(coordinator->ledger);
    Error error;
    if (!ledger_end(coordinator->ledger, &error))
        log_line(&coordinator->config.log, LOG_WARNING, "%s", error.message);
    else if (expired)
        log_line(&coordinator->config.log, LOG_INFO, "leases expired: %d", expired);
}

bool coordinator_reclaim(Coordinator *coordinator, int64_t job, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    ledger_leases_end_of_job(coordinator->ledger, job);
    return ledger_end(coordinator->ledger, error);
}
