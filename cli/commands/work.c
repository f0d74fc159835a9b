// `divvy work` runs a worker for a coordinator that it reaches over HTTP.
#include "cli/output/device_lines.h"
#include "cli/output/progress_bar.h"
#include "cli/support/settings.h"
#include "cli/support/signals.h"
#include "worker/state_folder.h"

static void wait_for_end(Worker *worker, const WorkerConfig *config) {
    DeviceLines lines;
    if (config->has_live_lines) device_lines_begin(&lines, config->devices);
    while (!flag_is_raised(config->interrupt) && !worker_wait(worker, 0.1))
        if (config->has_live_lines) device_lines_draw(&lines, worker);
    if (config->has_live_lines) device_lines_end(&lines);
}

static bool work(Context *context, WorkerConfig *config, Error *error) {
    devices_log_choice(config->devices, &config->log);
    config->has_live_lines =
        terminal_is_live() && config->log.style == LOG_PLAIN && config->log.least == LOG_INFO;
    if (config->has_live_lines) config->log.style = LOG_OVER_LINES;
    config->interrupt = signals_catch();
    Worker *worker = worker_start(config, error);
    if (worker) wait_for_end(worker, config);
    bool interrupted = flag_is_raised(config->interrupt);
    if (interrupted) log_line(&config->log, LOG_INFO, "stopping");
    // A signal is the normal end of a worker, unless it was told to see the work through.
    if (interrupted && config->exit_when_idle) context->exit_status = signals_exit_status();
    return worker ? worker_stop(worker, error) : interrupted;
}

// A worker that starts with its machine may come before the GPU's driver. So the lack of one is a
// failure, after which a service manager starts the worker again, and not bad usage.
static bool choose_devices(const Context *context, DeviceList *devices, Error *error) {
    if (settings_devices(context, devices, error)) return true;
    if (error->kind == ERROR_MISSING) error->kind = ERROR_SYSTEM;
    return false;
}

static bool run(Context *context, Error *error) {
    Client client;
    DeviceList devices;
    StateFolder state;
    WorkerConfig config = {.link = &client.link,
                           .devices = &devices,
                           .spool = state.spool.text,
                           .log = context->log,
                           .exit_when_idle = arguments_has(&context->arguments, "exit-when-idle")};
    if (!settings_worker(context, &config, error) || !choose_devices(context, &devices, error) ||
        !settings_volunteer_client(context, &client, error) ||
        !state_folder_open(&state, arguments_get(&context->arguments, "state", NULL), error))
        return false;
    config.identity = state.identity;
    bool ok = work(context, &config, error);
    state_folder_close(&state);
    return ok;
}

static const Option OPTIONS[] = {
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    OPTION_DEVICE,
    OPTION_KERNEL,
    OPTION_GENTLE,
    OPTION_MAX_TEMPERATURE,
    {"state", "DIR", "where unsent results are kept (default: ~/.local/state/divvy/worker-N)"},
    {"name", "NAME", "what the coordinator calls this worker (default: the host's name)"},
    {"exit-when-idle", NULL, "exit once no work is open, or leased except in a batch"},
    OPTION_LOG_LEVEL,
    OPTION_LOG_FORMAT,
    OPTIONS_END,
};

const Command COMMAND_WORK = {
    .name = "work",
    .usage = "[--server URL] [--device D] [--state DIR] [--name NAME] [--exit-when-idle]",
    .summary = "Work for a coordinator: the one that you joined, or any other.",
    .example = "--server http://HOST:8423 --token-file divvy.db.token",
    .options = OPTIONS,
    .run = run,
};
