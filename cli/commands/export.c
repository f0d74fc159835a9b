// `divvy export` prints a ledger's results, as JSON lines for an audit, as CSV of its findings or
// of its numbers, or as result lines for GIMPS.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output/csv.h"
#include "cli/output/number.h"
#include "cli/support/snapshot.h"
#include "common/math/number.h"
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

static void print_records(Ledger *ledger, const Context *context, int64_t job) {
    (void)context;
    ledger_export_jobs(ledger, job, false, (RecordSink){print_record, NULL});
}

static void print_for_gimps(Ledger *ledger, const Context *context, int64_t job) {
    gimps_export(ledger, context->searches, job, &context->arguments, &context->log);
}

typedef void Printer(Ledger *ledger, const Context *context, int64_t job);

static bool print_snapshot(const Context *context, int64_t job, Printer *print, Error *error) {
    const char *path = arguments_get(&context->arguments, "ledger", DEFAULT_LEDGER);
    Ledger *ledger = arguments_has(&context->arguments, "server")
                         ? snapshot_open(context, error)
                         : ledger_open(path, false, context->searches, error);
    if (!ledger) return false;
    ledger_begin(ledger, clock_now());
    json_t *spec = job ? ledger_job_spec(ledger, job) : json_null();
    if (spec) print(ledger, context, job);
    bool ok = ledger_end(ledger, error) &&
              (spec || FAIL(error, ERROR_MISSING, "there is no job %lld", (long long)job));
    json_decref(spec);
    ledger_close(ledger);
    return ok;
}

// The numbers come by a route that any reader may call.
static bool print_numbers(const Context *context, int64_t job, Error *error) {
    const Arguments *arguments = &context->arguments;
    Connection connection;
    if (!(arguments_has(arguments, "server") || arguments_has(arguments, "ledger")
              ? connection_open(&connection, context, false, error)
              : connection_open_ledger(&connection, context, DEFAULT_LEDGER, false, error)))
        return false;
    bool ok = number_print_table(connection.link, job, error);
    connection_close(&connection);
    return ok;
}

static bool run(Context *context, Error *error) {
    static const struct {
        const char *name;
        Printer *print;
    } formats[] = {{"jsonl", print_records}, {"csv", csv_export}, {"gimps", print_for_gimps}};
    const Arguments *arguments = &context->arguments;
    const char *format = arguments_get(arguments, "format", "jsonl"),
               *id = arguments_get(arguments, "job", NULL);
    u128 job = 0;
    if (id && !number_parse_within(&job, id, "the job's id", 1, INT64_MAX, error)) return false;
    if (strcmp(format, "gimps") != 0 &&
        (arguments_has(arguments, "user") || arguments_has(arguments, "computer")))
        return FAIL(error, ERROR_INPUT, "--user and --computer go with --format gimps");
    if (!strcmp(format, "numbers")) return print_numbers(context, (int64_t)job, error);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!strcmp(format, formats[i].name))
            return print_snapshot(context, (int64_t)job, formats[i].print, error);
    return FAIL(error, ERROR_INPUT, "unknown format '%s' (there are: jsonl, csv, numbers, gimps)",
                text_excerpt(format).text);
}

static const Option OPTIONS[] = {
    OPTION_LEDGER_TO_READ,
    {"server", "URL", "export from this coordinator, and not from a ledger"},
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    {"format", "FORMAT", "jsonl (the default), csv, numbers or gimps"},
    {"job", "JOB", "only this job, with the work that it relies on"},
    OPTION_USER,
    OPTION_COMPUTER,
    OPTIONS_END,
};

const Command COMMAND_EXPORT = {
    .name = "export",
    .usage = "[--ledger FILE | --server URL] [--format F] [--job JOB]",
    .summary = "Print a ledger's jobs, factors and results, without its secrets.",
    .example = "--format csv > factors.csv",
    .options = OPTIONS,
    .run = run,
};
