// `divvy gimps` works a folder of GIMPS assignments in mfaktc's place. This file reads the options,
// and gimps/ does the work. gimps/loop.h has a map of that folder.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/support/local.h"
#include "cli/support/signals.h"
#include "gimps/folder.h"
#include "gimps/loop.h"
#include "gimps/warnings.h"

// With --server the folder's ledger has this name, so that the server itself may run in the same
// folder with the default one.
#define RECEIPTS_LEDGER "divvy-receipts.db"

static void print_assignment(const Assignment *assignment, const Preferences *preferences) {
    Levels rest = assignment->levels;
    printf("%s: %.6g GHz-days", levels_text(rest).text, levels_credit(rest, HUGE_VAL));
    if (*assignment->id) printf(", id %s", assignment->id);
    for (size_t i = 0; i < json_array_size(assignment->known); i++)
        printf("%s %s", i ? "" : ", known factors",
               json_string_value(json_array_get(assignment->known, i)));
    if (preferences->has_stages && levels_stage_end(rest) < rest.hi)
        printf(", a first stage to %u", levels_stage_end(rest));
    putchar('\n');
}

static bool list(const FolderConfig *config, Error *error) {
    const Preferences *preferences = &config->preferences;
    Path path;
    Worktodo worktodo = {0};
    if (!path_format(&path, error, "%s/" WORK_FILE, config->folder) ||
        !worktodo_refresh(&worktodo, path.text, &config->log, error))
        return worktodo_clear(&worktodo), false;
    printf("V5UserID=%s\nComputerID=%s\nStages=%d\nStopAfterFactor=%d\n", preferences->user.text,
           preferences->computer.text, preferences->has_stages, preferences->stop);
    size_t count = worktodo.entries.count;
    double credit = 0;
    for (size_t i = 0; i < count; i++) {
        print_assignment(&worktodo.entries.items[i].assignment, preferences);
        credit += levels_credit(worktodo.entries.items[i].assignment.levels, HUGE_VAL);
    }
    printf("%s, %.6g GHz-days\n", text_count((double)count, "assignment").text, credit);
    worktodo_clear(&worktodo);
    return true;
}

static bool check_folder(const char *path, Error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL(error, ERROR_INPUT, "cannot open the folder %s: %s", path, strerror(errno));
    return S_ISDIR(facts.st_mode) ||
           FAIL(error, ERROR_INPUT, "%s is not a folder: name the one that holds " WORK_FILE, path);
}

// An option for work on this machine outweighs $DIVVY_SERVER.
static bool wants_server(const Arguments *arguments, bool *wants, Error *error) {
    static const char *const local[] = {"device",          "kernel",       "gentle",
                                        "max-temperature", "unit-seconds", "on-factor"};
    *wants = arguments_has(arguments, "server") || environment_value("DIVVY_SERVER");
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        if (!arguments_has(arguments, local[i])) continue;
        if (arguments_has(arguments, "server"))
            return FAIL(error, ERROR_INPUT, "give either --server or --%s, not both", local[i]);
        *wants = false;
    }
    return true;
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    FolderConfig config = {.folder = arguments->words[0],
                           .exit_when_idle = arguments_has(arguments, "exit-when-idle"),
                           .log = context->log,
                           .gentle = arguments_has(arguments, "gentle"),
                           .catch_signals = signals_catch};
    Path ini, ledger;
    double unit_seconds = 6;
    bool has_server;
    if (!wants_server(arguments, &has_server, error) || !check_folder(config.folder, error) ||
        !arguments_seconds(arguments, "unit-seconds", &unit_seconds, error) ||
        !path_format(&ini, error, "%s/" INI_FILE, config.folder) ||
        !preferences_read(&config.preferences, arguments, ini.text, error) ||
        !path_format(&ledger, error, "%s/%s", config.folder,
                     has_server ? RECEIPTS_LEDGER : DEFAULT_LEDGER))
        return false;
    const char *ledger_path = arguments_get(arguments, "ledger", ledger.text);
    warnings_log(config.folder, ledger_path, &config.log);
    if (arguments_has(arguments, "list")) return list(&config, error);

    Client client;
    if (has_server && !settings_client(context, true, &client, error)) return false;
    config.server = has_server ? &client : NULL;
    config.coordinator = local_coordinator(context, ledger_path, unit_seconds);
    bool ok = factor_hook_read(&config.on_factor, arguments, error) &&
              (has_server || local_worker(context, &config.worker, &config.devices, error)) &&
              loop_run(&config, error);
    if (config.was_interrupted && config.exit_when_idle)
        context->exit_status = signals_exit_status();
    return ok;
}

static const Option OPTIONS[] = {
    OPTION_DEVICE,
    OPTION_KERNEL,
    OPTION_GENTLE,
    OPTION_MAX_TEMPERATURE,
    {"unit-seconds", "S", "how much work a crash may cost (default: 6)"},
    OPTION_ON_FACTOR,
    OPTION_ON_FACTOR_SECONDS,
    {"server", "URL", "share the work out there (default: $DIVVY_SERVER)"},
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    {"ledger", "FILE", "default: DIR/" DEFAULT_LEDGER " or DIR/" RECEIPTS_LEDGER},
    OPTION_USER,
    OPTION_COMPUTER,
    {"stages", "0|1", "1 gives each long bit level a result line of its own"},
    {"stop-after-factor", "N", "0: never; 1: after the stage (default); 2: at once"},
    {"exit-when-idle", NULL, "exit once " WORK_FILE " has no assignment left"},
    {"list", NULL, "show the settings and assignments, and change nothing"},
    OPTION_LOG_LEVEL,
    OPTION_LOG_FORMAT,
    OPTIONS_END,
};

const Command COMMAND_GIMPS = {
    .name = "gimps",
    .usage = "DIR [--device D | --server URL] [--exit-when-idle]",
    .summary = "Work a GIMPS folder: " WORK_FILE " in, results.json.txt out.",
    .example = "tf --exit-when-idle",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
