// Builds a job, a token, a client or a worker's settings from a command's options and environment.
#include "cli/support/settings.h"

#include <string.h>
#include <unistd.h>

#include "cli/support/account.h"
#include "common/base/clock.h"
#include "common/base/file.h"

static bool has_option(const Search *search, const char *name) {
    for (const Option *option = search->command.options; option->name; option++)
        if (!strcmp(option->name, name)) return true;
    return false;
}

// The parser let every search's options through, since it did not know the search yet. This refuses
// those that `search` lacks, or all of them if it is NULL.
static bool refuse_other_options(const Context *context, const Search *search, Error *error) {
    for (size_t i = 0; i < context->searches.count; i++)
        for (const Option *option = context->searches.items[i]->command.options; option->name;
             option++)
            if (arguments_has(&context->arguments, option->name) &&
                !(search && has_option(search, option->name)))
                return FAIL(error, ERROR_INPUT, "--%s belongs to the %s search", option->name,
                            context->searches.items[i]->name);
    return true;
}

static json_t *parse_spec(const Search *search, const Arguments *arguments, Blob *input,
                          Error *error) {
    json_t *spec =
        search->command.parse(arguments->words + 1, arguments->word_count - 1, arguments, error);
    // Any other search that takes a list has read it into the spec.
    const char *list = search->lists ? arguments_get(arguments, "list", NULL) : NULL;
    bool ok = spec && (!list || search->lists->read(search, list, input, error));
    if (ok &&
        ((list && json_object_set_new(spec, "input", json_string(input->hash.text)) != 0) ||
         (arguments_has(arguments, "again") && json_object_set(spec, "again", json_true()) != 0)))
        ok = FAIL_MEMORY(error);
    return ok ? spec : (json_decref(spec), NULL);
}

static json_t *read_spec(const Context *context, const Search *search, Blob *input, Error *error) {
    const Arguments *arguments = &context->arguments;
    if (search->command.parse) return parse_spec(search, arguments, input, error);
    if (arguments->word_count != 2)
        return FAIL_NULL(error, ERROR_INPUT, "give one file (usage: %s %s)", search->name,
                         search->command.usage);
    if (!search->input->read(arguments->words[1], arguments, &context->log, input, error))
        return NULL;
    json_t *spec = json_pack("{s:s}", "input", input->hash.text);
    return spec ? spec : NO_MEMORY(error);
}

Job *settings_job(const Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    const Search *search = search_find(context->searches, arguments->words[0], error);
    if (!search || !refuse_other_options(context, search, error)) return NULL;
    Blob input = {0};
    json_t *spec = read_spec(context, search, &input, error);
    Job *job = NULL;
    if (spec)
        job = json_object_set_new(spec, "search", json_string(search->name)) == 0
                  ? job_open(context->searches, spec, error)
                  : NO_MEMORY(error);
    if (job && job_lacks_input(job) && !job_load(job, &input, error)) job_close(job), job = NULL;
    const char *remark = job && search->command.remark ? search->command.remark(spec) : NULL;
    if (remark) log_note(&context->log, LOG_INFO, "%s", remark);
    blob_clear(&input);
    json_decref(spec);
    return job;
}

bool settings_no_job(const Context *context, Error *error) {
    return refuse_other_options(context, NULL, error);
}

bool settings_token(const Context *context, Token *token, Error *error) {
    const char *file = arguments_get(&context->arguments, "token-file", NULL);
    const char *text = environment_value("DIVVY_TOKEN");
    token->text[0] = '\0';
    if (file) return token_read(token, file, error);
    return !text || token_parse(token, text, "DIVVY_TOKEN", error);
}

// A coordinator that was started a moment ago may not have written its token yet.
static bool appears_soon(const char *path) {
    for (double until = clock_seconds() + 2; access(path, F_OK) != 0; clock_sleep(0.02))
        if (clock_seconds() > until) return false;
    return true;
}

static const char *given_server(const Context *context) {
    return arguments_get(&context->arguments, "server", environment_value("DIVVY_SERVER"));
}

bool settings_ca_file(const Context *context, Client *client, Error *error) {
    const char *file =
        arguments_get(&context->arguments, "ca-file", environment_value("DIVVY_CA_FILE"));
    return !file || client_trust(client, file, error);
}

// A saved token is only ever sent to the coordinator that it was made for.
static bool open_client(const Context *context, const SavedAccount *saved, Client *client,
                        Error *error) {
    const char *url = given_server(context);
    if (!client_init(client,
                     url              ? url
                     : *saved->server ? saved->server
                                      : DEFAULT_ADDRESS,
                     error) ||
        !settings_token(context, &client->token, error) ||
        !settings_ca_file(context, client, error))
        return false;
    client->token_source = arguments_get(&context->arguments, "token-file", "$DIVVY_TOKEN");
    if (!*saved->server || (url && strcmp(client->url, saved->server) != 0)) return true;
    if (!*client->token.text)
        client->token = saved->token, client->token_source = "the account that divvy join saved";
    return *client->ca_file.text || !*saved->ca_file.text ||
           client_trust(client, saved->ca_file.text, error);
}

static bool find_local_token(bool needs_token, Client *client, Error *error) {
    static const char local_token[] = DEFAULT_LEDGER ".token";
    if (*client->token.text) return true;
    client->token_source = "the file " DEFAULT_LEDGER ".token in this folder";
    if (client->is_loopback &&
        (needs_token ? appears_soon(local_token) : access(local_token, R_OK) == 0))
        return token_read(&client->token, local_token, error);
    if (!needs_token) return true;
    return FAIL(error, ERROR_INPUT,
                "no token: set DIVVY_TOKEN or give --token-file (divvy serve keeps its token in "
                "LEDGER.token)");
}

bool settings_client(const Context *context, bool needs_token, Client *client, Error *error) {
    SavedAccount saved = {0};
    return (needs_token || access(DEFAULT_LEDGER ".token", F_OK) == 0 ||
            account_load(&saved, error)) &&
           open_client(context, &saved, client, error) &&
           find_local_token(needs_token, client, error);
}

bool settings_volunteer_client(const Context *context, Client *client, Error *error) {
    SavedAccount saved = {0};
    bool is_given = given_server(context) && (arguments_has(&context->arguments, "token-file") ||
                                              environment_value("DIVVY_TOKEN"));
    if (!(is_given || account_load(&saved, error)) || !open_client(context, &saved, client, error))
        return false;
    if (find_local_token(true, client, error)) return true;
    return FAIL(error, error->kind,
                "%s. If you have a link, first run: divvy join LINK --name NAME", error->message);
}

static bool check_kernel(SearchTable searches, const char *kernel, Error *error) {
    Text known = {""};
    for (size_t i = 0; i < searches.count; i++)
        for (const char *const *name = searches.items[i]->scan->kernels; *name; name++) {
            if (!strcmp(*name, kernel)) return true;
            if (!strstr(known.text, *name))
                known = text_of("%s%s%s", known.text, *known.text ? ", " : "", *name);
        }
    return FAIL(error, ERROR_INPUT, "unknown kernel '%s' (there are: %s)",
                text_excerpt(kernel).text, known.text);
}

bool settings_worker(const Context *context, WorkerConfig *config, Error *error) {
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    const char *name = arguments_get(&context->arguments, "name", host);
    if (strlen(name) >= sizeof config->name.text)
        return FAIL(error, ERROR_INPUT, "--name must be under 128 bytes");
    text_copy_clean(config->name.text, sizeof config->name.text, name);
    config->searches = context->searches;
    // The upper bound also refuses a limit that was meant in Fahrenheit.
    const Quantity temperature = {"a temperature in Celsius, from 20 to 110", 20, 110, "C"};
    double celsius = 0;
    if (!arguments_real(&context->arguments, "max-temperature", temperature, &celsius, error))
        return false;
    config->max_celsius = (unsigned)celsius;
    config->kernel = arguments_get(&context->arguments, "kernel", NULL);
    return !config->kernel || check_kernel(context->searches, config->kernel, error);
}

bool settings_devices(const Context *context, DeviceList *devices, Error *error) {
    return devices_choose(devices, arguments_get(&context->arguments, "device", "auto"),
                          arguments_has(&context->arguments, "gentle"), error);
}
