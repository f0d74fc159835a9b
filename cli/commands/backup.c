// `divvy backup` makes a consistent copy of a ledger, even of one that is in use.
#include "cli/command.h"
#include "server/ledger/ledger.h"

static bool run(Context *context, Error *error) {
    const char *path = arguments_get(&context->arguments, "ledger", DEFAULT_LEDGER);
    Ledger *ledger = ledger_open(path, false, context->searches, error);
    if (!ledger) return false;
    bool ok = ledger_backup(ledger, context->arguments.words[0], error);
    ledger_close(ledger);
    return ok;
}

static const Option OPTIONS[] = {OPTION_LEDGER_TO_READ, OPTIONS_END};

const Command COMMAND_BACKUP = {
    .name = "backup",
    .usage = "FILE [--ledger FILE]",
    .summary = "Copy a ledger to a new file, whether or not it is in use.",
    .example = "copy.db",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
