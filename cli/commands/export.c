// `divvy export` prints a ledger's results, as JSON lines for an audit, as CSV for a spreadsheet,
// or as result lines for GIMPS.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output/csv.h"
#include "gimps/export.h"

static bool print_record(void *context, const json_t *record, Error *error) {
    (void)context;
    char *line = wire_dump(record);
    bool ok = line ? puts(line) >= 0 ||
                         FAIL(error, ERROR_SYSTEM, "cannot write the output: %s", strerror(errno))
                   : FAIL_MEMORY(error);
    free(line);
    return ok;
}

static void print_for_gimps(Ledger *ledger, const Context *context) {
    gimps_export(ledger, context->searches, &context->arguments, &context->log);
}

static bool print_snapshot(const char *path, const Context *context,
                           void (*print)(Ledger *, const Context *), Error *error) {
    Ledger *ledger = ledger_open(path, false, context->searches, error);
    if (!ledger) return false;
    ledger_begin(ledger, clock_now());
    print(ledger, context);
    bool ok = ledger_end(ledger, error);
    ledger_close(ledger);
    return ok;
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    const char *path = arguments_get(arguments, "ledger", DEFAULT_LEDGER),
               *format = arguments_get(arguments, "format", "jsonl");
    if (!strcmp(format, "gimps")) return print_snapshot(path, context, print_for_gimps, error);
    if (arguments_has(arguments, "user") || arguments_has(arguments, "computer"))
        return FAIL(error, ERROR_INPUT, "--user and --computer go with --format gimps");
    if (!strcmp(format, "csv")) return print_snapshot(path, context, csv_export, error);
    if (!strcmp(format, "jsonl"))
        return ledger_export(path, context->searches, false, (RecordSink){print_record, NULL},
                             error);
    return FAIL(error, ERROR_INPUT, "unknown format '%s' (there are: jsonl, csv, gimps)",
                text_excerpt(format).text);
}

static const Option OPTIONS[] = {
    OPTION_LEDGER_TO_READ,
    {"format", "FORMAT", "jsonl (the default) for an audit, csv for a spreadsheet, or gimps"},
    OPTION_USER,
    OPTION_COMPUTER,
    OPTIONS_END,
};

const Command COMMAND_EXPORT = {
    .name = "export",
    .usage = "[--ledger FILE] [--format jsonl|csv|gimps]",
    .summary = "Print a ledger's jobs, factors and results, without its secrets.",
    .example = "--format csv > factors.csv",
    .options = OPTIONS,
    .run = run,
};
