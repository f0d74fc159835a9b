// The operator's routes for jobs: adding one, pausing or cancelling it, and reopening work.
#include <string.h>

#include "server/routes/handlers.h"
#include "server/rules/adding.h"
#include "server/rules/job_inputs.h"
#include "server/rules/reopening.h"

// One call reopens or looks at no more than this, so that workers are not held up.
enum { REOPENED_AT_ONCE = 200, EXAMINED_AT_ONCE = 20000, LARGEST_PRIORITY = 1000000 };

// Only a job whose input was sent ahead needs the ledger to open.
static Job *open_new_job(Coordinator *coordinator, const Post *post, Error *error) {
    Job *job = job_cache_find(&coordinator->job_cache, post->body);
    if (!job) job = job_open(coordinator->config.searches, post->body, error);
    if (!job || !job_lacks_input(job)) return job;
    ledger_begin(coordinator->ledger, post->now);
    Job *unloaded = job;
    job = job_inputs_open(coordinator, unloaded->spec, error);
    job_close(unloaded);
    return ledger_end(coordinator->ledger, error) ? job : (job_close(job), NULL);
}

json_t *handle_add_job(Coordinator *coordinator, const Post *post, Error *error) {
    Job *job = open_new_job(coordinator, post, error);
    if (!job) return NULL;
    bool is_new;
    json_int_t id = adding_store(coordinator, job, post->now, &is_new, error);
    if (id && is_new)
        log_line(&coordinator->config.log, LOG_INFO, "job %lld added: %s", id, job->title.text);
    job_close(job);
    json_t *reply = id ? json_pack("{s:I, s:b}", "id", id, "created", is_new) : NULL;
    return reply || !id ? reply : NO_MEMORY(error);
}

static bool read_control(const json_t *body, const char **state, int64_t *priority, Error *error) {
    const json_t *number = json_object_get(body, "priority");
    *priority = json_integer_value(number);
    if (number && !(json_is_integer(number) && *priority >= -LARGEST_PRIORITY &&
                    *priority <= LARGEST_PRIORITY))
        return FAIL(error, ERROR_INPUT, "\"priority\" must be an integer from -%d to %d",
                    LARGEST_PRIORITY, LARGEST_PRIORITY);
    *state = NULL;
    if (number && !json_object_get(body, "state")) return true;
    return wire_string(body, "state", state, error) &&
           (!strcmp(*state, "active") || !strcmp(*state, "paused") ||
            !strcmp(*state, "cancelled") ||
            FAIL(error, ERROR_INPUT, "\"state\" must be active, paused or cancelled"));
}

json_t *handle_control_job(Coordinator *coordinator, const Post *post, Error *error) {
    Ledger *ledger = coordinator->ledger;
    const char *state;
    int64_t priority;
    if (!read_control(post->body, &state, &priority, error)) return NULL;
    ledger_begin(ledger, post->now);
    if (!ledger_job_control(ledger, post->job, state,
                            json_object_get(post->body, "priority") ? &priority : NULL))
        coordinator_refuse(coordinator, ERROR_MISSING, "there is no job %lld",
                           (long long)post->job);
    if (state && !strcmp(state, "active")) ledger_units_unpark(ledger, post->job);
    if (state && !strcmp(state, "cancelled")) ledger_leases_end_of_job(ledger, post->job);
    json_t *reply =
        coordinator_commit(coordinator, ledger_report_job(ledger, post->job, (Page){0, 1}), error);
    if (reply && state)
        log_line(&coordinator->config.log, LOG_INFO, "job %lld is %s", (long long)post->job, state);
    return reply;
}

typedef struct {
    ResultFilter filter;
    const char *volunteer;
    int64_t after, last; // The leases after `after`, up to `last`, are looked at.
} Reopening;

static bool read_reopening(const json_t *body, Reopening *self, Error *error) {
    *self = (Reopening){0};
    ResultFilter *filter = &self->filter;
    const struct {
        const char *key, **text;
        int64_t *id;
    } keys[] = {{"volunteer", &self->volunteer, NULL},
                {"model", &filter->model, NULL},
                {"driver", &filter->driver, NULL},
                {"build", &filter->build, NULL},
                {"job", NULL, &filter->job},
                {"after", NULL, &self->after},
                {"last", NULL, &self->last}};
    size_t known = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_object_get(body, keys[i].key)) continue;
        known++;
        if (keys[i].text ? !wire_string(body, keys[i].key, keys[i].text, error)
                         : !wire_id(body, keys[i].key, keys[i].id, error))
            return false;
    }
    // A key that is not understood could have been meant to narrow the choice.
    if (json_object_size(body) != known) return FAIL(error, ERROR_INPUT, "a key is not known");
    return self->volunteer || filter->model || filter->driver || filter->build ||
           FAIL(error, ERROR_INPUT,
                "say whose work to reopen: a volunteer's, or that of a model, a driver or a build");
}

// The first reply fixes `last`, so that work which is done again meanwhile is left alone.
json_t *handle_reopen(Coordinator *coordinator, const Post *post, Error *error) {
    Ledger *ledger = coordinator->ledger;
    Reopening self;
    if (!read_reopening(post->body, &self, error)) return NULL;
    ledger_begin(ledger, post->now);
    Account account = {0};
    if (self.volunteer) coordinator_account(coordinator, self.volunteer, &account);
    self.filter.account = account.id;
    int64_t last = self.last ? self.last : ledger_run_last(ledger), count = 0;
    int64_t at = LESSER(self.after, last), stop = at + LESSER(last - at, EXAMINED_AT_ONCE);
    while (at < stop && count < REOPENED_AT_ONCE) {
        int64_t lease = ledger_run_next(ledger, &self.filter, at, stop);
        at = lease ? lease : stop;
        if (lease) count += reopen_lease(coordinator, lease, "reopened by the operator");
    }
    json_t *reply = coordinator_commit(coordinator,
                                       json_pack("{s:I, s:I, s:o}", "reopened", (json_int_t)count,
                                                 "last", (json_int_t)last, "next",
                                                 at < last ? json_integer(at) : json_null()),
                                       error);
    if (reply && count)
        log_line(&coordinator->config.log, LOG_INFO, "units reopened: %lld", (long long)count);
    return reply;
}
