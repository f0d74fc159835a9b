// `divvy batch` carries units in files, for machines that cannot call the coordinator. This file
// picks the verb, and each verb has a file of its own: batch_lease.c, batch_compute.c and
// batch_return.c.
#include "cli/commands/batch.h"

#include <string.h>

static const Option OPTIONS[] = {
    {"size", "WORK", "lease: a unit's size, in the work that divvy bench counts a second"},
    {"units", "N", "lease: how many units (default: 1)"},
    {"days", "DAYS", "lease: how long they are yours (default: 7)"},
    {"job", "JOB", "lease: from this job alone (default: the most urgent)"},
    {"name", "NAME", "lease: what the coordinator calls this worker (default: the host's name)"},
    {"checkpoint-seconds", "S", "compute: how often to save progress (default: 60)"},
    {"give-back", NULL, "return: also hand in what is unfinished, which ends those leases"},
    OPTION_DEVICE,
    OPTION_KERNEL,
    OPTION_GENTLE,
    OPTION_MAX_TEMPERATURE,
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    OPTIONS_END,
};

typedef struct {
    const char *name;
    bool (*run)(Context *context, Error *error);
    const char *options; // These are the verb's options, each with a space on both sides.
} Verb;

static const Verb VERBS[] = {
    {"lease", batch_lease, " size units days job name server token-file ca-file "},
    {"compute", batch_compute, " checkpoint-seconds device kernel gentle max-temperature "},
    {"return", batch_return, " give-back server token-file ca-file "},
};

static bool run(Context *context, Error *error) {
    for (const Verb *verb = VERBS; verb < VERBS + COUNT_OF(VERBS); verb++) {
        if (strcmp(verb->name, context->arguments.words[0]) != 0) continue;
        for (const Option *option = OPTIONS; option->name; option++)
            if (arguments_has(&context->arguments, option->name) &&
                !strstr(verb->options, text_of(" %s ", option->name).text))
                return FAIL(error, ERROR_INPUT, "--%s does not go with: batch %s", option->name,
                            verb->name);
        return verb->run(context, error);
    }
    return FAIL(error, ERROR_INPUT, "usage: divvy batch %s", COMMAND_BATCH.usage);
}

const Command COMMAND_BATCH = {
    .name = "batch",
    .usage = "lease DIR --size WORK [--units N] [--days DAYS] | compute PATH... | return PATH...",
    .summary = "Lease units to files, compute them offline, and return the results.",
    .example = "lease units --size 1e15 --units 10",
    .options = OPTIONS,
    .least_words = 2,
    .most_words = SIZE_MAX,
    .run = run,
};
