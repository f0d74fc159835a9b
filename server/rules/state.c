// The helpers that the coordinator's routes and rules share.
#include "server/rules/state.h"

#include <stdarg.h>

#include "server/ledger/coverage.h"
#include "server/rules/job_inputs.h"

Job *coordinator_job(Coordinator *coordinator, int64_t job) {
    Error error;
    json_t *spec = ledger_job_spec(coordinator->ledger, job);
    Job *opened = job_inputs_open(coordinator, spec, &error);
    json_decref(spec);
    if (!opened)
        coordinator_refuse(coordinator, ERROR_SYSTEM, "cannot open job %lld: %s", (long long)job,
                           error.message);
    return opened;
}

Job *coordinator_scan(Coordinator *coordinator, const LeaseRecord *lease) {
    return lease->scan ? ledger_scan_open(coordinator->ledger, lease->job, lease->scan)
                       : coordinator_job(coordinator, lease->job);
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

bool coordinator_account(Coordinator *coordinator, const char *name, Account *account) {
    if (ledger_account_find(coordinator->ledger, name, account)) return true;
    coordinator_refuse(coordinator, ERROR_MISSING, "there is no volunteer '%s'", name);
    return false;
}
