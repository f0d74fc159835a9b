// divvy export: a ledger's results, in a form that anyone can audit.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "server/ledger/ledger.h"

static bool print_record(void *context, const json_t *record, Error *error) {
    (void)context;
    char *line = wire_dump(record);
    bool ok = line ? puts(line) >= 0 ||
                         FAIL(error, ERROR_SYSTEM, "cannot write the output: %s", strerror(errno))
                   : FAIL_MEMORY(error);
    free(line);
    return ok;
}

static bool run(Context *context, Error *error) {
    const char *format = arguments_get(&context->arguments, "format", "jsonl");
    if (strcmp(format, "jsonl") != 0)
        return FAIL(error, ERROR_INPUT, "unknown format '%s' (there is: jsonl)",
                    text_excerpt(format).text);
    return ledger_export(arguments_get(&context->arguments, "ledger", DEFAULT_LEDGER),
                         context->searches, false, (RecordSink){print_record, NULL}, error);
}

static const Option OPTIONS[] = {
    OPTION_LEDGER_TO_READ,
    {"format", "FORMAT", "jsonl (the default): one JSON record a line"},
    OPTIONS_END,
};

const Command COMMAND_EXPORT = {
    .name = "export",
    .usage = "[--ledger FILE] [--format jsonl]",
    .summary = "Print a ledger's jobs, factors and results, without its secrets.",
    .options = OPTIONS,
    .run = run,
};
