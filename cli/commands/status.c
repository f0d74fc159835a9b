// `divvy status` shows how jobs stand, by asking a coordinator or by reading a ledger or an export.
#include "cli/output/answer.h"
#include "cli/output/pages.h"
#include "cli/output/report.h"
#include "cli/output/table.h"
#include "cli/output/watch.h"
#include "cli/support/export_connection.h"
#include "common/math/number.h"
#include "searches/names.h"

static bool show_all(const Context *context, Link *link, Error *error) {
    json_t *status = pages_all_jobs(link, error);
    if (!status) return false;
    if (arguments_has(&context->arguments, "json"))
        report_print_json(status);
    else
        table_print(context->searches, json_object_get(status, "jobs"), SIZE_MAX, status);
    json_decref(status);
    return true;
}

static bool show(const Context *context, Link *link, int64_t job, Error *error) {
    if (arguments_has(&context->arguments, "watch") && !watch_run(context, link, job, error))
        return false;
    return job ? answer_print(context, link, job, error) : show_all(context, link, error);
}

static bool open_source(Connection *connection, const Context *context, Error *error) {
    const char *file = arguments_get(&context->arguments, "ledger", NULL);
    return file && !arguments_has(&context->arguments, "server")
               ? connection_open_ledger_or_export(connection, context, file, error)
               : connection_open(connection, context, false, error);
}

static bool read_job(const Context *context, const char *word, u128 *job, Error *error) {
    NumberName name;
    Error ignored;
    bool is_number = number_name_read(&name, context->searches, word, &ignored);
    if (is_number)
        error_set(error, ERROR_INPUT,
                  "status takes the id of a job. For a number, run: divvy show %s",
                  text_excerpt(name.text).text);
    number_name_clear(&name);
    return !is_number && number_parse_within(job, word, "the job's id", 1, INT64_MAX, error);
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    u128 job = 0;
    Connection connection;
    if (arguments_has(arguments, "watch") && arguments_has(arguments, "json"))
        return FAIL(error, ERROR_INPUT, "give either --watch or --json, not both");
    if ((arguments->word_count && !read_job(context, arguments->words[0], &job, error)) ||
        !open_source(&connection, context, error))
        return false;
    bool ok = show(context, connection.link, (int64_t)job, error);
    if (!ok && connection_means_local_ledger(context, error))
        ok = connection_open_ledger(&connection, context, DEFAULT_LEDGER, false, error) &&
             show(context, connection.link, (int64_t)job, error);
    connection_close(&connection);
    return ok;
}

static const Option OPTIONS[] = {
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    {"ledger", "FILE", "read this ledger, whether or not it is in use, or this export"},
    {"watch", NULL, "show it again every 2 s; with a JOB, until that is complete"},
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_STATUS = {
    .name = "status",
    .usage = "[JOB] [--server URL | --ledger FILE] [--watch | --json]",
    .summary = "List the jobs, or show one with its factors.",
    .example = "1 --watch",
    .options = OPTIONS,
    .most_words = 1,
    .run = run,
};
