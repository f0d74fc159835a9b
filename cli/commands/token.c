// `divvy token` gives out, lists and revokes the volunteers' tokens and the links by which they
// join, and sets what each volunteer may do.
#include <stdio.h>
#include <string.h>

#include "cli/output/pages.h"
#include "cli/output/report.h"
#include "cli/output/volunteers.h"
#include "cli/support/connection.h"
#include "common/math/number.h"
#include "common/protocol/invite.h"

// Posts `body` and takes it over. Returns the reply, for the caller to release.
static json_t *ask(const Context *context, const char *path, json_t *body, Error *error) {
    Connection connection;
    if (!connection_open(&connection, context, true, error)) return json_decref(body), NULL;
    json_t *reply = connection_post(connection.link, path, body, error);
    connection_close(&connection);
    if (!reply || json_object_get(reply, "name") || json_object_get(reply, "id")) return reply;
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

static bool revoke_token(const Context *context, const char *name, Error *error) {
    return post(context, "/v1/revocations", json_pack("{s:s}", "name", name), error);
}

static bool pardon(const Context *context, const char *name, Error *error) {
    return post(context, "/v1/pardons", json_pack("{s:s}", "name", name), error);
}

static bool print_list(const Context *context, const char *key,
                       bool (*print)(const json_t *, Error *), Error *error) {
    Connection connection;
    if (!connection_open(&connection, context, false, error)) return false;
    json_t *reply = pages_join(connection.link, text_of("/v1/%s", key).text, NULL, error);
    connection_close(&connection);
    if (!reply) return false;
    bool ok = arguments_has(&context->arguments, "json")
                  ? (report_print_json(reply), true)
                  : print(json_object_get(reply, key), error);
    json_decref(reply);
    return ok;
}

static bool list(const Context *context, const char *nothing, Error *error) {
    (void)nothing;
    return print_list(context, "volunteers", volunteers_print, error);
}

static bool list_invites(const Context *context, const char *nothing, Error *error) {
    (void)nothing;
    return print_list(context, "invites", invites_print, error);
}

// Only the address of `home` is used.
static bool read_home(const Arguments *arguments, Client *home, Error *error) {
    const char *server = arguments_get(arguments, "server", environment_value("DIVVY_SERVER"));
    return client_init(home, arguments_get(arguments, "url", server ? server : DEFAULT_ADDRESS),
                       error);
}

// As with a token, the coordinator gets only a digest.
static bool invite(const Context *context, const char *nothing, Error *error) {
    (void)nothing;
    const Arguments *arguments = &context->arguments;
    const Quantity of_days = {"a number above 0, up to 3650", 1e-9, 3650, NULL};
    double days = 30;
    u128 uses;
    Client home;
    if (!number_parse_within(&uses, arguments_get(arguments, "uses", "100"), "--uses", 1, 1000000,
                             error) ||
        !arguments_real(arguments, "days", of_days, &days, error) ||
        !read_home(arguments, &home, error))
        return false;
    Random random = random_secret();
    Key secret = random_key(&random);
    json_t *reply = ask(context, "/v1/invites",
                        json_pack("{s:s, s:I, s:f}", "secret_hash", key_digest(secret.text).text,
                                  "uses", (json_int_t)uses, "days", days),
                        error);
    if (!reply) return false;
    json_object_set_new(reply, "link", json_sprintf("%s/" INVITE_MARK "%s", home.url, secret.text));
    if (arguments_has(arguments, "json"))
        report_print_json(reply);
    else
        printf("%s/" INVITE_MARK "%s\n", home.url, secret.text);
    fprintf(stderr,
            "Link %.0f makes up to %s, until %s. It is not stored, and cannot be shown again.\n",
            reply_number(reply, "id"), text_count((double)uses, "account").text,
            reply_text(reply, "expires_at").text);
    if (home.is_loopback)
        fputs("It works only on this machine. For others, give --url with the address that they "
              "use.\n",
              stderr);
    json_decref(reply);
    return true;
}

static bool uninvite(const Context *context, const char *word, Error *error) {
    u128 id;
    if (strstr(word, INVITE_MARK))
        return FAIL(error, ERROR_INPUT, "give the link's number, as divvy token invites lists it");
    if (!number_parse_within(&id, word, "the link's number", 1, INT64_MAX, error)) return false;
    const bool with_accounts = arguments_has(&context->arguments, "accounts");
    json_t *reply =
               ask(context, "/v1/invite-revocations",
                   json_pack("{s:I, s:b}", "id", (json_int_t)id, "accounts", with_accounts), error),
           *name;
    if (!reply) return false;
    size_t i;
    if (arguments_has(&context->arguments, "json")) {
        report_print_json(reply);
    } else {
        printf("Link %lld is revoked.%s\n", (long long)id,
               with_accounts ? "" : " Its accounts still work.");
        json_array_foreach (json_object_get(reply, "revoked"), i, name)
            printf("Revoked: %s\n", reply_clean(name).text);
    }
    json_decref(reply);
    return true;
}

static const struct {
    const char *name;
    bool takes_word;
    bool (*run)(const Context *context, const char *word, Error *error);
} VERBS[] = {{"add", true, add},
             {"list", false, list},
             {"revoke", true, revoke_token},
             {"pardon", true, pardon},
             {"allow", true, allow},
             {"invite", false, invite},
             {"invites", false, list_invites},
             {"uninvite", true, uninvite}};

// These options go only with one verb, or two.
static const struct {
    const char *option, *verb, *other_verb, *usage;
} OWN_OPTIONS[] = {{"leases", "add", "", "add NAME"},
                   {"days", "allow", "invite", "allow NAME, or token invite"},
                   {"share", "allow", "", "allow NAME"},
                   {"uses", "invite", "", "invite"},
                   {"url", "invite", "", "invite"},
                   {"accounts", "uninvite", "", "uninvite LINK"}};

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    const char *verb = arguments->words[0],
               *word = arguments->word_count > 1 ? arguments->words[1] : NULL;
    for (size_t i = 0; i < COUNT_OF(OWN_OPTIONS); i++)
        if (arguments_has(arguments, OWN_OPTIONS[i].option) &&
            strcmp(verb, OWN_OPTIONS[i].verb) != 0 && strcmp(verb, OWN_OPTIONS[i].other_verb) != 0)
            return FAIL(error, ERROR_INPUT, "--%s can only go with: token %s",
                        OWN_OPTIONS[i].option, OWN_OPTIONS[i].usage);
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        if (!strcmp(verb, VERBS[i].name) && VERBS[i].takes_word == (word != NULL))
            return VERBS[i].run(context, word, error);
    return FAIL(error, ERROR_INPUT, "usage: divvy token %s", COMMAND_TOKEN.usage);
}

static const Option OPTIONS[] = {
    {"uses", "N", "invite: how many accounts it may make (default: 100)"},
    {"days", "DAYS",
     "invite: how long the link lasts (default: 30). allow: how long units may be held offline (at "
     "first: 0)"},
    {"url", "URL", "invite: the address that volunteers use (default: that of --server)"},
    {"accounts", NULL, "uninvite: also revoke the accounts that it made"},
    {"leases", "N", "add: how many leases may be held at once (default: 32)"},
    {"share", "PERCENT", "allow: how much of a job may be held offline (at first: 10)"},
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    OPTION_LEDGER_DIRECTLY,
    OPTION_JSON,
    OPTIONS_END,
};

const Command COMMAND_TOKEN = {
    .name = "token",
    .usage = "invite | invites | uninvite LINK | add NAME | list | revoke NAME | pardon NAME | "
             "allow NAME",
    .summary = "Invite, list or revoke volunteers, or set what they may do.",
    .example = "invite --uses 50 --url https://HOST:8423",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = 2,
    .run = run,
};
