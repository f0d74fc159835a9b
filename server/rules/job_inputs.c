// Keeping track of the inputs that each call needs, and loading them.
#include "server/rules/job_inputs.h"

#include <stdlib.h>

#include "common/base/list.h"
#include "server/ledger/blobs.h"
#include "server/ledger/views.h"

void job_inputs_begin(Coordinator *coordinator, CallInputs *inputs) {
    pthread_mutex_lock(&coordinator->calls_lock);
    *inputs = (CallInputs){.thread = pthread_self(), .next = coordinator->calls};
    coordinator->calls = inputs;
    pthread_mutex_unlock(&coordinator->calls_lock);
}

void job_inputs_end(Coordinator *coordinator, CallInputs *inputs) {
    pthread_mutex_lock(&coordinator->calls_lock);
    CallInputs **link = &coordinator->calls;
    while (*link != inputs) link = &(*link)->next;
    *link = inputs->next;
    pthread_mutex_unlock(&coordinator->calls_lock);
    for (size_t i = 0; i < inputs->loaded.count; i++) job_close(inputs->loaded.items[i].job);
    free(inputs->loaded.items);
    json_decref(inputs->wanted);
}

static CallInputs *inputs_of_this_thread(Coordinator *coordinator) {
    pthread_mutex_lock(&coordinator->calls_lock);
    CallInputs *inputs = coordinator->calls;
    while (inputs && !pthread_equal(inputs->thread, pthread_self())) inputs = inputs->next;
    pthread_mutex_unlock(&coordinator->calls_lock);
    return inputs;
}

Job *job_inputs_open(Coordinator *coordinator, const json_t *spec, Error *error) {
    CallInputs *inputs = ledger_input_is_large(coordinator->ledger, spec)
                             ? inputs_of_this_thread(coordinator)
                             : NULL;
    if (!inputs)
        return ledger_job_open(coordinator->ledger, coordinator->config.searches,
                               &coordinator->job_cache, spec, error);
    for (size_t i = 0; i < inputs->loaded.count; i++)
        if (json_equal(inputs->loaded.items[i].job->spec, spec))
            return job_share(inputs->loaded.items[i].job);
    Job *job = job_cache_find(&coordinator->job_cache, spec);
    if (job) return job;
    if (!inputs->wanted) inputs->wanted = json_deep_copy(spec);
    return FAIL_NULL(error, ERROR_SYSTEM, "its input is not loaded");
}

static Job *load(Coordinator *coordinator, const json_t *spec, Error *error) {
    Ledger *mirror = ledger_open_mirror(coordinator->ledger, error);
    if (!mirror) return NULL;
    ledger_begin(mirror, clock_now());
    Job *job =
        ledger_job_open(mirror, coordinator->config.searches, &coordinator->job_cache, spec, error);
    if (!ledger_end(mirror, error)) job_close(job), job = NULL;
    ledger_close(mirror);
    return job;
}

// Loads take turns, so that calls which need the same input find it in the cache.
bool job_inputs_load_wanted(Coordinator *coordinator, CallInputs *inputs, Error *error) {
    if (!inputs->wanted) return false;
    pthread_mutex_lock(&coordinator->loading_lock);
    Job *job = load(coordinator, inputs->wanted, error);
    pthread_mutex_unlock(&coordinator->loading_lock);
    json_decref(inputs->wanted);
    inputs->wanted = NULL;
    if (!job || LIST_PUSH(&inputs->loaded, (struct LoadedJob){job})) return job;
    job_close(job);
    return FAIL_MEMORY(error);
}
