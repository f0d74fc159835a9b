// Runs one job with a coordinator and a worker in this process. The worker calls the coordinator's
// routes directly, with no HTTP between.
#include "cli/support/local.h"

#include <stdio.h>
#include <string.h>

#include "cli/output/answer.h"
#include "cli/output/pages.h"
#include "cli/output/progress_bar.h"
#include "cli/support/signals.h"
#include "common/protocol/reply.h"
#include "common/protocol/wire.h"
#include "searches/transfer.h"
#include "server/factor_hook.h"

// The ledger sees every worker that runs beside its coordinator as the same one.
static const Key LOCAL_IDENTITY = {"00000000000000000000000000000000"};

// A bad choice of device must fail before the ledger is touched. "auto" is never a bad choice, and
// is put off, because starting CUDA takes a second that a finished job should not have to wait.
bool local_worker(const Context *context, WorkerConfig *config, DeviceList *devices, Error *error) {
    config->devices = devices;
    config->identity = LOCAL_IDENTITY;
    bool is_auto = !strcmp(arguments_get(&context->arguments, "device", "auto"), "auto");
    return settings_worker(context, config, error) &&
           (is_auto || settings_devices(context, devices, error));
}

CoordinatorConfig local_coordinator(const Context *context, const char *ledger_path,
                                    double unit_seconds) {
    return (CoordinatorConfig){.ledger_path = ledger_path,
                               .searches = context->searches,
                               .unit_seconds = unit_seconds,
                               .lease_seconds = 3600, // Nothing in this process expires leases.
                               .random = random_secret(),
                               .log = {.least = LOG_NOTHING}};
}

static bool work(const Log *log, const Job *job, WorkerConfig *config, LocalOutcome *outcome,
                 Error *error) {
    ProgressBar progress =
        progress_bar_begin(config->link, job, config->job, log->least > LOG_INFO);
    outcome->devices = devices_text(config->devices);
    devices_log_choice(config->devices, &(Log){.least = LOG_WARNING});
    if (config->devices->no_gpu.kind && !config->devices->is_gpu_expected)
        log_note(log, LOG_INFO, "Using the CPU, as %s.", config->devices->no_gpu.message);
    log_note(log, LOG_INFO, "Searching %s on %s.", job->title.text, outcome->devices.text);
    config->log =
        (Log){.least = LOG_WARNING, .style = progress.on_terminal ? LOG_OVER_BAR : LOG_PLAIN};
    config->interrupt = signals_catch();
    Worker *worker = worker_start(config, error);
    if (!worker) return false;
    outcome->devices = devices_text(config->devices); // Some may have failed their self-test.

    double began = clock_seconds();
    while (!worker_wait(worker, 0.2) && !progress_bar_show(&progress) &&
           !flag_is_raised(config->interrupt))
        continue;
    outcome->seconds = clock_seconds() - began;
    progress_bar_end(&progress);
    outcome->interrupted = flag_is_raised(config->interrupt);
    if (outcome->interrupted) fputs("Stopping.\n", stderr);
    return worker_stop(worker, error);
}

static bool resume(const Context *context, Coordinator *coordinator, const Job *job,
                   WorkerConfig *config, DeviceList *devices, LocalOutcome *outcome, Error *error) {
    config->link = coordinator_link(coordinator);
    json_t *reply = link_add_job(config->link, job, error);
    bool is_added = reply && wire_id(reply, "id", &config->job, error);
    json_decref(reply);
    if (!is_added) return false;
    outcome->status = pages_job_status(config->link, config->job, error);
    if (!outcome->status || reply_is_complete(outcome->status)) return outcome->status;
    json_decref(outcome->status);
    outcome->status = NULL;

    // This process has the ledger's lock, so no one else can hand in what is leased.
    if (!coordinator_reclaim(coordinator, config->job, clock_now(), error) ||
        (!devices->count && !(settings_devices(context, devices, error) &&
                              devices_keep_for_search(devices, job->search, error))))
        return false;
    Error failure;
    bool worked = work(&context->log, job, config, outcome, &failure);
    outcome->status = pages_job_status(config->link, config->job, error);
    if (worked || reply_is_complete(outcome->status)) return outcome->status;
    *error = failure;
    return false;
}

bool local_run(const Context *context, LocalPlan plan, LocalOutcome *outcome, Error *error) {
    *outcome = (LocalOutcome){0};
    DeviceList devices = {0};
    WorkerConfig config = {.exit_when_idle = true, .leasing_seconds = plan.leasing_seconds};
    FactorHook hook = {.log.least = LOG_WARNING};
    if (!factor_hook_read(&hook.config, &context->arguments, error) ||
        !local_worker(context, &config, &devices, error) ||
        (devices.count && !devices_keep_for_search(&devices, plan.job->search, error)))
        return false;
    config.searches = (SearchTable){&plan.job->search, 1};

    CoordinatorConfig coordinating =
        local_coordinator(context, plan.ledger_path, plan.unit_seconds);
    Coordinator *coordinator = coordinator_open(&coordinating, clock_now(), error);
    if (!coordinator) return false;
    const Flag *interrupt = *hook.config.program.text ? signals_catch() : NULL;
    bool ok = factor_hook_start(&hook, coordinator_ledger(coordinator), interrupt, error) &&
              resume(context, coordinator, plan.job, &config, &devices, outcome, error) &&
              (!plan.prints_answer || answer_print(context, config.link, config.job, error));
    fflush(stdout);
    factor_hook_stop(&hook);
    coordinator_close(coordinator);
    return ok;
}
