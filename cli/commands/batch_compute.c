// `divvy batch compute` turns unit files into result files, with no network.
#include "worker/offline/compute.h"

#include <stdio.h>

#include "cli/commands/batch.h"
#include "cli/support/settings.h"
#include "cli/support/signals.h"

static bool compute(Context *context, WorkerConfig *config, const FilePairs *pairs,
                    double checkpoint_seconds, Error *error) {
    devices_log_choice(config->devices, &config->log);
    config->interrupt = signals_catch();
    ComputeCounts counts;
    if (!offline_compute(config, pairs, checkpoint_seconds, &counts, error)) return false;
    printf("Finished: %zu of %s.\n", counts.finished,
           text_count((double)pairs->count, "unit").text);
    if (counts.busy) printf("In the hands of another process: %zu.\n", counts.busy);
    if (counts.finished + counts.busy + counts.faulty < pairs->count) {
        fputs("Stopped. Run the same command again to resume.\n", stderr);
        context->exit_status = signals_exit_status();
        return true;
    }
    return !counts.faulty || FAIL(error, ERROR_SYSTEM, "%s could not be computed",
                                  text_count((double)counts.faulty, "unit").text);
}

bool batch_compute(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    DeviceList devices;
    WorkerConfig config = {.devices = &devices};
    double checkpoint_seconds = 60;
    FilePairs pairs = {0};
    bool ok = arguments_seconds(arguments, "checkpoint-seconds", &checkpoint_seconds, error) &&
              file_pairs_find(&pairs, arguments->words + 1, arguments->word_count - 1, error) &&
              settings_worker(context, &config, error) &&
              settings_devices(context, &devices, error) &&
              compute(context, &config, &pairs, checkpoint_seconds, error);
    file_pairs_clear(&pairs);
    return ok;
}
