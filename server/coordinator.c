// The coordinator's life cycle, and adding jobs.
#include <stdlib.h>

#include "server/handlers.h"

static json_t *call_directly(Link *link, Call call, Error *error) {
    return coordinator_call((Coordinator *)link, call, clock_now(), error);
}

Coordinator *coordinator_open(const CoordinatorConfig *config, Moment now, Error *error) {
    Ledger *ledger = ledger_open(config->ledger_path, !config->read_only, error);
    if (!ledger) return NULL;
    ledger_begin(ledger, now);
    ledger_leases_resume(ledger, now.steady + config->lease_seconds);
    bool ok = ledger_end(ledger, error);
    Coordinator *coordinator = ok ? malloc(sizeof *coordinator) : NULL;
    if (!coordinator) {
        ledger_close(ledger);
        return ok ? NO_MEMORY(error) : NULL;
    }
    *coordinator = (Coordinator){{call_directly}, *config, ledger};
    return coordinator;
}

void coordinator_close(Coordinator *coordinator) {
    ledger_close(coordinator->ledger);
    free(coordinator);
}

Link *coordinator_link(Coordinator *coordinator) {
    return &coordinator->link;
}

Job *coordinator_job(Coordinator *coordinator, int64_t job) {
    Error error;
    json_t *spec = ledger_job_spec(coordinator->ledger, job);
    Job *opened = job_open(coordinator->config.searches, spec, &error);
    json_decref(spec);
    if (!opened) {
        error_set(&error, ERROR_SYSTEM, "cannot open job %lld: %s", (long long)job, error.message);
        ledger_fail(coordinator->ledger, &error);
    }
    return opened;
}

json_t *coordinator_commit(Coordinator *coordinator, json_t *reply, Error *error) {
    if (!reply) {
        error_set(error, ERROR_SYSTEM, "out of memory");
        ledger_fail(coordinator->ledger, error);
    }
    if (ledger_end(coordinator->ledger, error)) return reply;
    json_decref(reply);
    return NULL;
}

static json_t *store_job(Coordinator *coordinator, const Job *job, const char *spec, Moment now,
                         Error *error) {
    double work = job->search->host->work(job, job->line);
    ledger_begin(coordinator->ledger, now);
    int64_t id = ledger_job_find(coordinator->ledger, spec);
    bool created = !id;
    if (created) id = ledger_job_add(coordinator->ledger, job, spec, work);
    json_t *reply = coordinator_commit(
        coordinator, json_pack("{s:I, s:b}", "id", (json_int_t)id, "created", created), error);
    if (reply && created)
        log_line(&coordinator->config.log, LOG_INFO, "job %lld added: %s", (long long)id,
                 job->title.text);
    return reply;
}

json_t *handle_add_job(Coordinator *coordinator, const json_t *body, Moment now, Error *error) {
    Job *job = job_open(coordinator->config.searches, body, error);
    if (!job) return NULL;
    char *spec = wire_dump(job->spec);
    json_t *reply = spec ? store_job(coordinator, job, spec, now, error) : NO_MEMORY(error);
    free(spec);
    job_close(job);
    return reply;
}
