// Running the operator's program for each new factor.
#include "server/factor_hook.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/program.h"
#include "server/ledger/unannounced.h"

// Finished runs are recorded in batches, since each commit delays the results.
enum { BATCH = 256, BATCH_SECONDS = 1 };
enum { GRACE_SECONDS = 2, RETRY_SECONDS = 10 };
static const double POLL_SECONDS = 0.2;

typedef struct {
    int64_t ids[BATCH];
    size_t count;
} Announced;

bool factor_hook_read(FactorHookConfig *config, const Arguments *arguments, Error *error) {
    *config = (FactorHookConfig){.seconds = 60};
    const char *name = arguments_get(arguments, "on-factor", NULL);
    if (!name && arguments_has(arguments, "on-factor-seconds"))
        return FAIL(error, ERROR_INPUT, "--on-factor-seconds goes with --on-factor");
    if (name && !program_find(&config->program, name, error))
        return FAIL(error, ERROR_INPUT, "--on-factor %s", error->message);
    return arguments_seconds(arguments, "on-factor-seconds", &config->seconds, error);
}

static const char *text_in(const json_t *factor, const char *key) {
    const char *text = json_string_value(json_object_get(factor, key));
    return text ? text : "";
}

static bool start(const FactorHook *self, const json_t *factor, pid_t *child, Error *error) {
    char *json = wire_dump(factor), *variable = NULL;
    if (!json || asprintf(&variable, "DIVVY_FACTOR=%s", json) < 0)
        return free(json), FAIL_MEMORY(error);
    const char *words[] = {self->config.program.text, text_in(factor, "number"),
                           text_in(factor, "factor"), NULL};
    bool ok = program_start(child, words, (const char *[]){variable, NULL}, error);
    free(variable);
    free(json);
    return ok;
}

static void await(const FactorHook *self, pid_t child, Error *outcome) {
    double until = clock_seconds() + self->config.seconds;
    while (!program_wait(child, fmin(POLL_SECONDS, self->config.seconds), outcome)) {
        if (flag_is_raised(self->interrupt)) until = fmin(until, clock_seconds() + GRACE_SECONDS);
        if (clock_seconds() < until) continue;
        program_kill(child);
        error_set(outcome, ERROR_SYSTEM, "took too long, and was killed");
        return;
    }
}

// Returns false if the factor must wait, because its program did not start or was cut short when
// divvy stopped.
static bool announce(FactorHook *self, const json_t *factor) {
    pid_t child;
    Error outcome;
    bool has_started = start(self, factor, &child, &outcome);
    if (has_started) await(self, child, &outcome);
    if (!outcome.kind) return true;
    bool is_over = has_started && !flag_is_raised(self->interrupt);
    __atomic_add_fetch(&self->failures, 1, __ATOMIC_RELAXED);
    log_line(&self->log, LOG_ERROR, "--on-factor %s; the factor %s of %s %s", outcome.message,
             text_in(factor, "factor"), text_in(factor, "number"),
             is_over ? "is not announced again" : "still waits for it");
    return is_over;
}

// Removes the factors that have been announced from the ledger's queue, and returns the next ones.
// Returns NULL if the ledger failed.
static json_t *exchange(const FactorHook *self, Announced *announced) {
    ledger_begin(self->ledger, clock_now());
    for (size_t i = 0; i < announced->count; i++)
        ledger_unannounced_remove(self->ledger, announced->ids[i]);
    json_t *factors = ledger_unannounced_list(self->ledger, BATCH);
    Error error;
    if (ledger_end(self->ledger, &error)) return announced->count = 0, factors;
    log_line(&self->log, LOG_ERROR, "--on-factor waits, as %s", error.message);
    json_decref(factors);
    return NULL;
}

static bool announce_some(FactorHook *self, const json_t *factors, Announced *announced) {
    double until = clock_seconds() + BATCH_SECONDS;
    size_t i;
    const json_t *factor;
    json_array_foreach (factors, i, factor) {
        if (flag_is_raised(self->interrupt) || clock_seconds() > until) break;
        if (!announce(self, factor)) return false;
        announced->ids[announced->count++] = json_integer_value(json_object_get(factor, "id"));
    }
    return true;
}

static void pause_for(const FactorHook *self, double seconds) {
    for (double until = clock_seconds() + seconds; clock_seconds() < until; clock_sleep(0.05))
        if (flag_is_raised(self->interrupt) || flag_is_raised(&self->is_finishing)) return;
}

static void *run(void *argument) {
    FactorHook *self = argument;
    Announced announced = {0};
    while (!flag_is_raised(self->interrupt)) {
        bool is_last_look = flag_is_raised(&self->is_finishing);
        json_t *factors = exchange(self, &announced);
        bool is_idle = !json_array_size(factors);
        bool ok = factors && announce_some(self, factors, &announced);
        json_decref(factors);
        if (ok && !is_idle) continue;
        if (is_last_look) break;
        pause_for(self, ok ? POLL_SECONDS : RETRY_SECONDS);
    }
    json_t *left = exchange(self, &announced);
    if (json_array_size(left))
        log_line(&self->log, LOG_WARNING, "--on-factor has factors left for the next start");
    json_decref(left);
    return NULL;
}

bool factor_hook_start(FactorHook *hook, Ledger *ledger, const Flag *interrupt, Error *error) {
    if (!*hook->config.program.text) return true;
    hook->ledger = ledger, hook->interrupt = interrupt;
    ledger_begin(ledger, clock_now());
    ledger_unannounced_collect(ledger);
    if (!ledger_end(ledger, error)) return false;
    hook->is_running = pthread_create(&hook->thread, NULL, run, hook) == 0;
    return hook->is_running || FAIL(error, ERROR_SYSTEM, "cannot start a thread");
}

void factor_hook_stop(FactorHook *hook) {
    flag_set(&hook->is_finishing, true);
    if (hook->is_running) pthread_join(hook->thread, NULL);
    hook->is_running = false;
}

int64_t factor_hook_failures(const FactorHook *hook) {
    return __atomic_load_n(&hook->failures, __ATOMIC_RELAXED);
}
