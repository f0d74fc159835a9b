// The coordinator's life cycle, and the calls that enter it from outside.
#include "server/coordinator.h"

#include <stdlib.h>
#include <unistd.h>

#include "server/ledger/offline.h"
#include "server/ledger/views.h"
#include "server/routes/table.h"
#include "server/rules/offline.h"
#include "server/rules/reopening.h"

static json_t *call_directly(Link *link, Call call, Error *error) {
    return routes_call((Coordinator *)link, call, ACCOUNT_OPERATOR, clock_now(), error);
}

static Ledger *open_mirror(const Coordinator *coordinator, Error *error) {
    return coordinator->config.read_only ? coordinator->ledger
                                         : ledger_open_mirror(coordinator->ledger, error);
}

static void close_mirror(const Coordinator *coordinator, Ledger *mirror) {
    if (mirror && mirror != coordinator->ledger) ledger_close(mirror);
}

Coordinator *coordinator_open(const CoordinatorConfig *config, Moment now, Error *error) {
    Coordinator *coordinator =
        calloc(1, sizeof *coordinator + config->searches.count * sizeof *coordinator->waiters);
    if (!coordinator) return NO_MEMORY(error);
    Ledger *ledger = ledger_open(config->ledger_path, !config->read_only, config->searches, error);
    if (!ledger) return free(coordinator), NULL;
    *coordinator = (Coordinator){.link = {call_directly, &coordinator->job_cache},
                                 .config = *config,
                                 .ledger = ledger,
                                 .calls_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .loading_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .keyring.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .job_cache = JOB_CACHE_EMPTY,
                                 .snapshot.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .reviewing_lock = PTHREAD_MUTEX_INITIALIZER};
    ledger_begin(ledger, now);
    ledger_leases_resume(ledger, leasing_term(config, ACCOUNT_NOBODY, now));
    ledger_offline_resume(ledger);
    Recall recall;
    flag_set(&coordinator->has_recalls, !config->read_only && ledger_recall_first(ledger, &recall));
    for (Account account = {0}; ledger_account_next(ledger, &account);)
        if (!keyring_put(&coordinator->keyring, &account))
            coordinator_refuse(coordinator, ERROR_SYSTEM, "out of memory");
    if (ledger_end(ledger, error) && (coordinator->mirror = open_mirror(coordinator, error)) &&
        (coordinator->public_mirror = open_mirror(coordinator, error)))
        return coordinator;
    coordinator_close(coordinator);
    return NULL;
}

void coordinator_close(Coordinator *coordinator) {
    close_mirror(coordinator, coordinator->mirror);
    close_mirror(coordinator, coordinator->public_mirror);
    ledger_close(coordinator->ledger);
    if (*coordinator->snapshot.key.text) close(coordinator->snapshot.descriptor);
    job_cache_clear(&coordinator->job_cache);
    free(coordinator->keyring.items);
    free(coordinator);
}

Ledger *coordinator_ledger(Coordinator *coordinator) {
    return coordinator->ledger;
}

const CoordinatorConfig *coordinator_config(const Coordinator *coordinator) {
    return &coordinator->config;
}

Link *coordinator_link(Coordinator *coordinator) {
    return &coordinator->link;
}

Caller coordinator_identify(Coordinator *coordinator, const Key *token_hash) {
    return keyring_find(&coordinator->keyring, token_hash);
}

static bool expire(Coordinator *coordinator, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    int expired = ledger_leases_end_overdue(coordinator->ledger);
    offline_save_deadlines(coordinator, now);
    if (!ledger_end(coordinator->ledger, error)) return false;
    if (expired) log_line(&coordinator->config.log, LOG_INFO, "leases expired: %d", expired);
    return true;
}

void coordinator_expire(Coordinator *coordinator, Moment now) {
    Error error;
    bool ok = expire(coordinator, now, &error);
    Key failure = key_digest(ok ? "" : error.message);
    if (!ok && !key_equal(&failure, &coordinator->expiry_failure))
        log_line(&coordinator->config.log, LOG_ERROR, "%s", error.message);
    coordinator->expiry_failure = failure;
    const int most_rounds = 16;
    for (int round = 0; ok && round < most_rounds && recall_advance(coordinator, now);) round++;
}

bool coordinator_reclaim(Coordinator *coordinator, int64_t job, Moment now, Error *error) {
    ledger_begin(coordinator->ledger, now);
    ledger_job_control(coordinator->ledger, job, "active", NULL);
    ledger_units_unpark(coordinator->ledger, job);
    ledger_leases_end_of_job(coordinator->ledger, job);
    return ledger_end(coordinator->ledger, error);
}
