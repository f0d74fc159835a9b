// divvy status: how jobs stand, from a coordinator or straight from a ledger.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/answer.h"
#include "cli/pages.h"
#include "cli/reach.h"
#include "cli/report.h"
#include "cli/settings.h"
#include "common/number.h"

static Text remarks(const json_t *job) {
    Text state = report_text(job, "state"), text = {""};
    if (strcmp(state.text, "active") != 0) text = text_of("  [%s]", state.text);
    if (report_number(job, "priority") != 0)
        text = text_of("%s  [priority %.0f]", text.text, report_number(job, "priority"));
    if (report_number(job, "units_parked") > 0)
        text = text_of("%s  [%.0f parked]", text.text, report_number(job, "units_parked"));
    return text;
}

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
        printf("%5.0f  %8s  %10s  %7.0f  %s%s\n", report_number(job, "id"), done.text, eta.text,
               report_number(job, "factor_count"), report_text(job, "title").text,
               remarks(job).text);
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

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    u128 job = 0;
    Reach reach;
    if ((arguments->word_count &&
         !number_parse_within(&job, arguments->words[0], "the job's id", 1, INT64_MAX, error)) ||
        !reach_open(&reach, context, false, error))
        return false;
    bool ok = show(context, reach.link, (int64_t)job, error);
    // With nothing named and no coordinator about, the ledger of `divvy run` is what is meant.
    bool unnamed = !arguments_has(arguments, "server") && !settings_environment("DIVVY_SERVER");
    if (!ok && unnamed && error->kind == ERROR_NETWORK && access(DEFAULT_LEDGER, F_OK) == 0)
        ok = reach_open_ledger(&reach, context, DEFAULT_LEDGER, false, error) &&
             show(context, reach.link, (int64_t)job, error);
    reach_close(&reach);
    return ok;
}

static const Option OPTIONS[] = {
    OPTION_SERVER,  OPTION_TOKEN_FILE,
    OPTION_CA_FILE, {"ledger", "FILE", "read this ledger, whether or not it is in use"},
    OPTION_JSON,    OPTIONS_END,
};

const Command COMMAND_STATUS = {
    .name = "status",
    .usage = "[JOB] [--server URL | --ledger FILE] [--json]",
    .summary = "List the jobs, or show one with its factors.",
    .options = OPTIONS,
    .most_words = 1,
    .run = run,
};
