// `divvy bench` times the start of a job on this machine. The work goes through a coordinator, with
// ringers and a real ledger, so the figure is what a user will get.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/output/report.h"
#include "cli/support/local.h"
#include "common/base/file.h"
#include "common/protocol/wire.h"

static bool run_in_scratch(const Context *context, LocalPlan plan, LocalOutcome *outcome,
                           Error *error) {
    const char *base = environment_value("TMPDIR");
    Path folder, ledger;
    if (!path_format(&folder, error, "%s/divvy-bench-XXXXXX", base ? base : "/tmp")) return false;
    if (!mkdtemp(folder.text))
        return FAIL(error, ERROR_SYSTEM, "cannot create %s: %s", folder.text, strerror(errno));
    plan.ledger_path = ledger.text;
    bool ok = path_format(&ledger, error, "%s/bench.db", folder.text) &&
              local_run(context, plan, outcome, error);
    unlink(ledger.text);
    rmdir(folder.text);
    return ok;
}

// Only work that the coordinator accepted counts.
static json_t *measure(const Context *context, const Job *job, double seconds, Error *error) {
    LocalPlan plan = {.job = job, .unit_seconds = fmin(seconds / 4, 6), .leasing_seconds = seconds};
    LocalOutcome outcome = {0};
    bool ok = run_in_scratch(context, plan, &outcome, error) &&
              (!outcome.interrupted ||
               FAIL(error, ERROR_SYSTEM, "interrupted before the timing was over"));
    const json_t *status = outcome.status;
    double rate = reply_number(status, "work_done") / outcome.seconds,
           credit = rate * 86400 * job_ghz_days_per_work(job);
    json_t *figures = NULL;
    if (ok) {
        figures =
            json_pack("{s:s, s:s, s:f, s:f, s:s, s:o, s:O, s:O, s:O, s:O}", "job", job->title.text,
                      "device", outcome.devices.text, "seconds", outcome.seconds, "rate", rate,
                      "work_unit", job->search->display.work_unit, "ghz_days_per_day",
                      credit > 0 ? json_real(credit) : json_null(), "units_done",
                      json_object_get(status, "units_done"), "units_rejected",
                      json_object_get(status, "units_rejected"), "ringers_found",
                      json_object_get(status, "ringers_found"), "complete",
                      json_object_get(status, "complete"));
        if (!figures) error_set(error, ERROR_SYSTEM, "out of memory");
    }
    json_decref(outcome.status);
    return figures;
}

static void print_figures(const json_t *figures, const Job *job) {
    printf("%s on %s: %s\n", job->title.text, reply_text(figures, "device").text,
           report_rate(job, reply_number(figures, "rate")).text);
    printf("  %s %.3g s: %.0f units accepted, %.0f rejected, %.0f %ss %s\n",
           reply_is_complete(figures) ? "complete in" : "over", reply_number(figures, "seconds"),
           reply_number(figures, "units_done"), reply_number(figures, "units_rejected"),
           reply_number(figures, "ringers_found"), job->search->method->test_noun,
           job->search->method->test_verb);
    fflush(stdout);
}

// Times a job and takes it over. The job is NULL if it could not be opened.
static bool time_job(const Context *context, Job *job, double seconds, json_t **all, Error *error) {
    json_t *figures = job ? measure(context, job, seconds, error) : NULL;
    bool ok = figures;
    if (ok && !arguments_has(&context->arguments, "json")) print_figures(figures, job);
    wire_append(all, figures);
    job_close(job);
    return ok;
}

static bool time_standard_jobs(const Context *context, double seconds, json_t **all, Error *error) {
    DeviceList devices;
    if (!settings_no_job(context, error) || !settings_devices(context, &devices, error))
        return false;
    for (size_t i = 0; i < context->searches.count; i++) {
        const Search *search = context->searches.items[i];
        if (!devices.is_automatic && !search_check_device(search, &devices.items[0], error)) {
            log_line(&context->log, LOG_WARNING, "%s", error->message);
            continue;
        }
        for (const char *const *spec = search->command.bench_specs; *spec; spec++)
            if (!time_job(context, job_open_text(context->searches, *spec, error), seconds, all,
                          error))
                return false;
    }
    return true;
}

static bool run(Context *context, Error *error) {
    double seconds = 10;
    if (!arguments_seconds(&context->arguments, "seconds", &seconds, error)) return false;
    json_t *all = json_array();
    bool ok = context->arguments.word_count
                  ? time_job(context, settings_job(context, error), seconds, &all, error)
                  : time_standard_jobs(context, seconds, &all, error);
    json_t *report = json_pack("{s:o}", "benchmarks", all);
    ok = ok && (report || FAIL_MEMORY(error));
    if (ok && arguments_has(&context->arguments, "json")) report_print_json(report);
    json_decref(report);
    return ok;
}

static const Option OPTIONS[] = {
    {"seconds", "S", "take new units of each job for this long (default: 10)"},
    OPTION_DEVICE,
    OPTION_KERNEL,
    OPTION_GENTLE,
    OPTION_MAX_TEMPERATURE,
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_BENCH = {
    .name = "bench",
    .usage = "[SEARCH] [--seconds S] [--device D] [--json]",
    .summary = "Measure this machine's speed, on the standard jobs or on yours.",
    .example = "mersenne 100000007 --bits 70:71",
    .options = OPTIONS,
    .most_words = SIZE_MAX,
    .takes_search = true,
    .run = run,
};
