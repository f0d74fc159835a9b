// `divvy run` does a whole job on this machine, with the coordinator and the worker in one process.
#include <stdio.h>

#include "cli/support/local.h"
#include "cli/support/signals.h"
#include "common/protocol/reply.h"

static bool run(Context *context, Error *error) {
    LocalPlan plan = {.ledger_path = arguments_get(&context->arguments, "ledger", DEFAULT_LEDGER),
                      .unit_seconds = 6,
                      .prints_answer = true};
    if (!arguments_seconds(&context->arguments, "unit-seconds", &plan.unit_seconds, error))
        return false;
    Job *job = settings_job(context, error);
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

static const Option OPTIONS[] = {
    {"ledger", "FILE", "where progress is kept (default: " DEFAULT_LEDGER ")"},
    OPTION_DEVICE,
    OPTION_KERNEL,
    OPTION_GENTLE,
    {"unit-seconds", "S", "how much work a crash may cost (default: 6)"},
    OPTION_ON_FACTOR,
    OPTION_ON_FACTOR_SECONDS,
    {"quiet", NULL, "print only the answer, warnings and errors"},
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_RUN = {
    .name = "run",
    .usage = "SEARCH [--ledger FILE] [--device D] [--json]",
    .summary = "Run a whole job on this machine. Run it again to resume.",
    .example = "mersenne 67 --bits 30",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = SIZE_MAX,
    .takes_search = true,
    .run = run,
};
