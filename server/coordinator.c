// The coordinator's life cycle, and what its handlers share.
#include <stdarg.h>
#include <stdlib.h>

#include "server/ledger/blobs.h"
#include "server/ledger/offline.h"
#include "server/rules/state.h"

static json_t *call_directly(Link *link, Call call, Error *error) {
    return coordinator_call((Coordinator *)link, call, ACCOUNT_OPERATOR, clock_now(), error);
}

Coordinator *coordinator_open(const CoordinatorConfig *config, Moment now, Error *error) {
    Coordinator *coordinator = malloc(sizeof *coordinator);
    if (!coordinator) return NO_MEMORY(error);
    Ledger *ledger = ledger_open(config->ledger_path, !config->read_only, config->searches, error);
    if (!ledger) return free(coordinator), NULL;
    *coordinator = (Coordinator){.link = {call_directly, &coordinator->shelf},
                                 .config = *config,
                                 .ledger = ledger,
                                 .keyring.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .shelf = SHELF_EMPTY,
                                 .reviewing_lock = PTHREAD_MUTEX_INITIALIZER};
    ledger_begin(ledger, now);
    ledger_leases_resume(ledger, coordinator_term(config, ACCOUNT_NOBODY, now));
    ledger_offline_resume(ledger);
    coordinator_load_keyring(coordinator);
    if (ledger_end(ledger, error)) return coordinator;
    coordinator_close(coordinator);
    return NULL;
}

void coordinator_close(Coordinator *coordinator) {
    ledger_close(coordinator->ledger);
    shelf_clear(&coordinator->shelf);
    free(coordinator->keyring.items);
    free(coordinator);
}

Ledger *coordinator_ledger(Coordinator *coordinator) {
    return coordinator->ledger;
}

Link *coordinator_link(Coordinator *coordinator) {
    return &coordinator->link;
}

Job *coordinator_job(Coordinator *coordinator, int64_t job) {
    Error error;
    json_t *spec = ledger_job_spec(coordinator->ledger, job);
    Job *opened = ledger_job_open(coordinator->ledger, coordinator->config.searches,
                                  &coordinator->shelf, spec, &error);
    json_decref(spec);
    if (!opened)
        coordinator_refuse(coordinator, ERROR_SYSTEM, "cannot open job %lld: %s", (long long)job,
                           error.message);
    return opened;
}

json_t *coordinator_commit(Coordinator *coordinator, json_t *reply, Error *error) {
    if (!reply) coordinator_refuse(coordinator, ERROR_SYSTEM, "out of memory");
    if (ledger_end(coordinator->ledger, error)) return reply;
    json_decref(reply);
    return NULL;
}

void coordinator_refuse(Coordinator *coordinator, ErrorKind kind, const char *format, ...) {
    Error error;
    char message[sizeof error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_set(&error, kind, "%s", message);
    ledger_fail(coordinator->ledger, &error);
}
