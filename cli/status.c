// divvy status: how jobs stand, from a coordinator or straight from a ledger.
#include <stdio.h>
#include <unistd.h>

#include "cli/answer.h"
#include "cli/pages.h"
#include "cli/report.h"
#include "cli/settings.h"
#include "common/number.h"
#include "server/coordinator.h"

static void print_jobs(const json_t *jobs) {
    if (!json_array_size(jobs)) {
        puts("There are no jobs.");
        return;
    }
    printf("%5s  %8s  %10s  %7s  %s\n", "JOB", "DONE", "ETA", "FACTORS", "SEARCH");
    size_t i;
    const json_t *job;
    json_array_foreach (jobs, i, job) {
        Text done = report_is_complete(job)
                        ? text_of("complete")
                        : text_of("%.2f%%", 100 * report_number(job, "progress"));
        Text eta = report_number(job, "rate") > 0 ? text_duration(report_number(job, "eta_seconds"))
                                                  : text_of("-");
        printf("%5.0f  %8s  %10s  %7.0f  %s\n", report_number(job, "id"), done.text, eta.text,
               report_number(job, "factor_count"), report_text(job, "title").text);
    }
}

static bool show_all(const Context *context, Link *link, Error *error) {
    json_t *status = link_get(link, "/v1/status", error);
    json_t *jobs = status ? pages_join(link, "/v1/jobs", NULL, error) : NULL;
    bool ok = jobs && (json_object_update(status, jobs) == 0 || FAIL_MEMORY(error));
    if (ok && arguments_has(&context->arguments, "json"))
        report_print_json(status);
    else if (ok)
        print_jobs(json_object_get(status, "jobs"));
    json_decref(jobs);
    json_decref(status);
    return ok;
}

static bool show(const Context *context, Link *link, int64_t job, Error *error) {
    return job ? answer_print(context, link, job, error) : show_all(context, link, error);
}

static bool show_ledger(const Context *context, const char *path, int64_t job, Error *error) {
    const CoordinatorConfig config = {
        .ledger_path = path, .read_only = true, .searches = context->searches};
    Coordinator *coordinator = coordinator_open(&config, clock_now(), error);
    if (!coordinator) return false;
    bool ok = show(context, coordinator_link(coordinator), job, error);
    coordinator_close(coordinator);
    return ok;
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    u128 job = 0;
    if (arguments->word_count &&
        !number_parse_within(&job, arguments->words[0], "the job's id", 1, INT64_MAX, error))
        return false;
    const char *ledger = arguments_get(arguments, "ledger", NULL);
    bool has_server = arguments_has(arguments, "server");
    if (ledger && has_server)
        return FAIL(error, ERROR_INPUT, "give either --server or --ledger, not both");
    if (ledger) return show_ledger(context, ledger, (int64_t)job, error);

    Client client;
    if (!settings_client(context, false, &client, error)) return false;
    if (show(context, &client.link, (int64_t)job, error)) return true;
    // With nothing named and no coordinator about, the ledger of `divvy run` is what is meant.
    bool unnamed = !has_server && !settings_environment("DIVVY_SERVER");
    return unnamed && error->kind == ERROR_NETWORK && access(DEFAULT_LEDGER, F_OK) == 0 &&
           show_ledger(context, DEFAULT_LEDGER, (int64_t)job, error);
}

static const Option OPTIONS[] = {
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    {"ledger", "FILE", "read this ledger, whether or not it is in use"},
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_STATUS = {
    .name = "status",
    .usage = "[JOB] [--server URL | --ledger FILE] [--json]",
    .summary = "List the jobs, or show one with its factors.",
    .options = OPTIONS,
    .most_words = 1,
    .run = run,
};
