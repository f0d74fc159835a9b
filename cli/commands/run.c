// `divvy run` does a whole job on this machine, with the coordinator and the worker in one process.
// With no search, it resumes the unfinished jobs of its ledger, one after another.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/output/pages.h"
#include "cli/support/connection.h"
#include "cli/support/local.h"
#include "cli/support/signals.h"
#include "common/protocol/reply.h"
#include "searches/transfer.h"

// Takes over the job, which may be the NULL of a failed opening.
static bool run_job(Context *context, LocalPlan plan, Job *job, Error *error) {
    if (!job) return false;
    plan.job = job;
    LocalOutcome outcome;
    bool ok = local_run(context, plan, &outcome, error);
    if (ok && !reply_is_complete(outcome.status)) {
        fflush(stdout);
        fprintf(stderr, "Progress is kept in %s. Run the same command again to resume.\n",
                plan.ledger_path);
        context->exit_status = outcome.interrupted ? signals_exit_status() : EXIT_FAILED;
    }
    json_decref(outcome.status);
    job_close(job);
    return ok;
}

// The ledger is opened only to read, so that a slip in its name makes no new one.
static json_t *list_jobs(const Context *context, const char *path, Error *error) {
    Connection connection;
    if (!connection_open_ledger(&connection, context, path, false, error)) return NULL;
    json_t *status = pages_all_jobs(connection.link, error);
    connection_close(&connection);
    return status;
}

static Job *load_job(const Context *context, const char *path, const json_t *row, Error *error) {
    Connection connection;
    if (!connection_open_ledger(&connection, context, path, false, error)) return NULL;
    json_t *status = pages_job_status(connection.link, (int64_t)reply_number(row, "id"), error);
    Job *job = status ? link_open_job(connection.link, context->searches,
                                      json_object_get(status, "spec"), NULL, error)
                      : NULL;
    json_decref(status);
    connection_close(&connection);
    return job;
}

// Returns the place of the job that a coordinator would serve first, or the count if there is none.
static size_t most_urgent(const json_t *jobs) {
    size_t i, best = json_array_size(jobs);
    const json_t *job;
    json_array_foreach (jobs, i, job)
        if (!reply_is_complete(job) && !strcmp(reply_text(job, "state").text, "active") &&
            (best > i ||
             reply_number(job, "priority") > reply_number(json_array_get(jobs, best), "priority")))
            best = i;
    return best;
}

static bool resume_all(Context *context, LocalPlan plan, Error *error) {
    if (!settings_no_job(context, error)) return false;
    if (access(plan.ledger_path, F_OK) != 0)
        return FAIL(error, ERROR_INPUT,
                    "too few arguments: there is no ledger %s to resume, so name a search, as in: "
                    "divvy run mersenne "
                    "67 --bits 30",
                    plan.ledger_path);
    json_t *status = list_jobs(context, plan.ledger_path, error),
           *jobs = json_object_get(status, "jobs");
    bool ok = status;
    if (ok && most_urgent(jobs) == json_array_size(jobs))
        log_note(&context->log, LOG_INFO, "%s has no job that is active and unfinished.",
                 plan.ledger_path);
    for (size_t next;
         ok && !context->exit_status && (next = most_urgent(jobs)) < json_array_size(jobs);
         json_array_remove(jobs, next))
        ok = run_job(context, plan,
                     load_job(context, plan.ledger_path, json_array_get(jobs, next), error), error);
    json_decref(status);
    return ok;
}

static bool run(Context *context, Error *error) {
    LocalPlan plan = {.ledger_path = arguments_get(&context->arguments, "ledger", DEFAULT_LEDGER),
                      .unit_seconds = 6,
                      .prints_answer = true};
    if (!arguments_seconds(&context->arguments, "unit-seconds", &plan.unit_seconds, error))
        return false;
    return context->arguments.word_count
               ? run_job(context, plan, settings_job(context, error), error)
               : resume_all(context, plan, error);
}

static const Option OPTIONS[] = {
    {"ledger", "FILE", "where progress is kept (default: " DEFAULT_LEDGER ")"},
    OPTION_DEVICE,
    OPTION_KERNEL,
    OPTION_GENTLE,
    OPTION_MAX_TEMPERATURE,
    {"unit-seconds", "S", "how much work a crash may cost (default: 6)"},
    OPTION_ON_FACTOR,
    OPTION_ON_FACTOR_SECONDS,
    {"quiet", NULL, "print only the answer, warnings and errors"},
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_RUN = {
    .name = "run",
    .usage = "[SEARCH] [--ledger FILE] [--device D] [--json]",
    .summary = "Run a job on this machine, or resume the unfinished ones.",
    .example = "mersenne 67 --bits 30",
    .options = OPTIONS,
    .most_words = SIZE_MAX,
    .takes_search = true,
    .run = run,
};
