// `divvy show` prints all that the ledger knows about some numbers.
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/output/number.h"
#include "cli/output/report.h"
#include "cli/support/connection.h"
#include "searches/names.h"

static json_t *fetch(const Context *context, Link *link, const char *typed, Error *error) {
    NumberName name;
    json_t *reply = NULL;
    if (number_name_read(&name, context->searches, typed, error)) {
        char *escaped = curl_easy_escape(NULL, name.text, 0), *path = NULL;
        reply = escaped && asprintf(&path, "/v1/numbers/%s", escaped) >= 0
                    ? link_get(link, path, error)
                    : NO_MEMORY(error);
        free(path);
        curl_free(escaped);
    }
    number_name_clear(&name);
    return reply;
}

static bool show_all(const Context *context, Link *link, Error *error) {
    const Arguments *arguments = &context->arguments;
    for (size_t i = 0; i < arguments->word_count; i++) {
        json_t *number = fetch(context, link, arguments->words[i], error);
        if (!number) return false;
        (arguments_has(arguments, "json") ? report_print_json : number_print)(number);
        json_decref(number);
    }
    return true;
}

static bool run(Context *context, Error *error) {
    Connection connection;
    if (!connection_open(&connection, context, false, error)) return false;
    bool ok = show_all(context, connection.link, error);
    if (!ok && connection_means_local_ledger(context, error))
        ok = connection_open_ledger(&connection, context, DEFAULT_LEDGER, false, error) &&
             show_all(context, connection.link, error);
    connection_close(&connection);
    return ok;
}

static const Option OPTIONS[] = {
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    {"ledger", "FILE", "read this ledger, whether or not it is in use"},
    {"json", NULL, "print one JSON object a line"},
    OPTIONS_END,
};

const Command COMMAND_SHOW = {
    .name = "show",
    .usage = "NUMBER... [--server URL | --ledger FILE] [--json]",
    .summary = "Say how far a number has been searched, and what was found.",
    .example = "M67 10^^10+23",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = SIZE_MAX,
    .run = run,
};
