// `divvy token` gives out, lists and revokes the volunteers' tokens, and sets what each may do.
#include <stdio.h>
#include <string.h>

#include "cli/output/pages.h"
#include "cli/output/report.h"
#include "cli/support/connection.h"
#include "common/math/number.h"

// Posts `body` and takes it over. Returns the reply, for the caller to release.
static json_t *ask(const Context *context, const char *path, json_t *body, Error *error) {
    Connection connection;
    if (!connection_open(&connection, context, true, error)) return json_decref(body), NULL;
    json_t *reply = connection_post(connection.link, path, body, error);
    connection_close(&connection);
    if (!reply || json_object_get(reply, "name")) return reply;
    json_decref(reply);
    return FAIL_NULL(error, ERROR_NETWORK, "the reply is not a coordinator's");
}

static bool post(const Context *context, const char *path, json_t *body, Error *error) {
    json_t *reply = ask(context, path, body, error);
    bool ok = reply;
    json_decref(reply);
    return ok;
}

// The coordinator gets only a digest. The token itself goes nowhere but to standard output.
static bool add(const Context *context, const char *name, Error *error) {
    const char *cap = arguments_get(&context->arguments, "leases", NULL);
    u128 leases = 0;
    if (cap && !number_parse_within(&leases, cap, "--leases", 1, INT32_MAX, error)) return false;
    Random random = random_secret();
    Key token = random_key(&random);
    json_t *body =
        json_pack("{s:s, s:s, s:o*}", "name", name, "token_hash", key_digest(token.text).text,
                  "leases", cap ? json_integer((json_int_t)leases) : NULL);
    if (!post(context, "/v1/volunteers", body, error)) return false;
    puts(token.text);
    fputs("This token is not stored, and cannot be shown again.\n", stderr);
    return true;
}

// A limit that is not given on the command line stays as it is.
static bool allow(const Context *context, const char *name, Error *error) {
    const Quantity of_days = {"a number from 0 to 365", 0, 365, NULL},
                   of_share = {"a percentage above 0, up to 100", 1e-9, 100, "%"};
    double days = -1, percent = -1;
    if (!arguments_real(&context->arguments, "days", of_days, &days, error) ||
        !arguments_real(&context->arguments, "share", of_share, &percent, error))
        return false;
    json_t *reply =
        ask(context, "/v1/allowances",
            json_pack("{s:s, s:o*, s:o*}", "name", name, "days", days < 0 ? NULL : json_real(days),
                      "share", percent < 0 ? NULL : json_real(percent / 100)),
            error);
    if (!reply) return false;
    days = reply_number(reply, "days");
    if (arguments_has(&context->arguments, "json"))
        report_print_json(reply);
    else if (days > 0)
        printf("%s may hold %g%% of a job offline, for %g day%s.\n", reply_text(reply, "name").text,
               100 * reply_number(reply, "share"), days, days == 1 ? "" : "s");
    else
        printf("%s may hold nothing offline.\n", reply_text(reply, "name").text);
    json_decref(reply);
    return true;
}

static Text standing(const json_t *volunteer) {
    if (json_is_true(json_object_get(volunteer, "revoked"))) return text_of("revoked");
    if (json_is_string(json_object_get(volunteer, "quarantine"))) return text_of("quarantined");
    double devices = reply_number(volunteer, "workers_quarantined");
    return devices > 0 ? text_of("%.0f quarantined", devices) : text_of("good");
}

static void print_volunteers(const json_t *volunteers) {
    printf("%10s  %7s  %6s  %7s  %-15s  %s\n", "UNITS", "DEVICES", "LEASES", "CAP", "STANDING",
           "NAME");
    size_t i;
    const json_t *each;
    json_array_foreach (volunteers, i, each) {
        double cap = reply_number(each, "most_leases");
        printf("%10.0f  %7.0f  %6.0f  %7s  %-15s  %s\n", reply_number(each, "units_done"),
               reply_number(each, "workers"), reply_number(each, "units_leased"),
               cap > 0 ? text_of("%.0f", cap).text : "-", standing(each).text,
               reply_text(each, "name").text);
    }
}

static bool list(const Context *context, Error *error) {
    Connection connection;
    if (!connection_open(&connection, context, false, error)) return false;
    json_t *reply = pages_join(connection.link, "/v1/volunteers", NULL, error);
    connection_close(&connection);
    if (!reply) return false;
    if (arguments_has(&context->arguments, "json"))
        report_print_json(reply);
    else
        print_volunteers(json_object_get(reply, "volunteers"));
    json_decref(reply);
    return true;
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    const char *verb = arguments->words[0],
               *name = arguments->word_count > 1 ? arguments->words[1] : NULL;
    bool allows = name && !strcmp(verb, "allow");
    if (!allows && (arguments_has(arguments, "days") || arguments_has(arguments, "share")))
        return FAIL(error, ERROR_INPUT, "--days and --share go with: token allow NAME");
    if (name && !strcmp(verb, "add")) return add(context, name, error);
    if (arguments_has(arguments, "leases"))
        return FAIL(error, ERROR_INPUT, "--leases goes with: token add NAME");
    if (allows) return allow(context, name, error);
    if (!name && !strcmp(verb, "list")) return list(context, error);
    const char *path = !strcmp(verb, "revoke")   ? "/v1/revocations"
                       : !strcmp(verb, "pardon") ? "/v1/pardons"
                                                 : NULL;
    if (name && path) return post(context, path, json_pack("{s:s}", "name", name), error);
    return FAIL(error, ERROR_INPUT, "usage: divvy token %s", COMMAND_TOKEN.usage);
}

static const Option OPTIONS[] = {
    {"leases", "N", "how many leases the volunteer may hold at once (default: 32)"},
    {"days", "DAYS", "how long the volunteer may hold units offline (at first: 0)"},
    {"share", "PERCENT", "how much of a job the volunteer may hold offline (at first: 10)"},
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    OPTION_LEDGER_DIRECTLY,
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_TOKEN = {
    .name = "token",
    .usage = "add NAME [--leases N] | list | revoke NAME | pardon NAME | allow NAME [--days DAYS]",
    .summary = "Give, list or revoke volunteers' tokens, or set what they may do.",
    .example = "add ann",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = 2,
    .run = run,
};
