// `divvy serve` runs the coordinator behind HTTP or HTTPS, until a signal stops it.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/support/settings.h"
#include "cli/support/signals.h"
#include "cli/support/supervisor.h"
#include "common/math/number.h"
#include "server/http/http.h"

enum { LARGEST_PEM = 1 << 20 };

// If no token was given, the operator's token is the one beside the ledger, which is made if need
// be.
static bool load_token(Token *token, const char *ledger, const Log *log, Error *error) {
    if (*token->text) return true;
    Path path;
    if (!path_format(&path, error, "%s.token", ledger)) return false;
    if (!(access(path.text, F_OK) == 0 ? token_read : token_create)(token, path.text, error))
        return false;
    log_line(log, LOG_INFO, "the operator's token is in %s", path.text);
    return true;
}

// The watchdog is not fed while the ledger is stuck. The supervisor then restarts the coordinator,
// which may get the ledger going again. A restart would not help a full disk or a missing file.
static void run_until_stopped(HttpServer *server, Supervisor *supervisor, const Flag *interrupt) {
    supervisor_tell(supervisor, "READY=1");
    for (; !flag_is_raised(interrupt); clock_sleep(0.25)) {
        http_tick(server);
        if (!http_is_stuck(server)) supervisor_feed(supervisor);
    }
    supervisor_tell(supervisor, "STOPPING=1");
}

static bool serve(HttpConfig *config, Token *token, Listener *listener, Supervisor *supervisor,
                  const char *ledger, Error *error) {
    const Flag *interrupt = signals_catch();
    if (!load_token(token, ledger, &config->log, error)) return false;
    config->operator_hash = key_digest(token->text);
    HttpServer *server = http_start(config, listener, error);
    if (!server) return false;
    log_line(&config->log, LOG_INFO, "serving %s at http%s://%s", ledger, config->key ? "s" : "",
             listener->address.text);
    if (!config->key && !listener->is_loopback && !config->proxies.trusted_count)
        log_line(&config->log, LOG_WARNING,
                 "tokens cross the network in the clear: see --tls-cert");
    log_queue_flush(config->log.queue);
    run_until_stopped(server, supervisor, interrupt);
    log_line(&config->log, LOG_INFO, "stopping");
    http_stop(server);
    return true;
}

static bool read_share(const Arguments *arguments, double *share, Error *error) {
    const Quantity percentage = {"a percentage from 0 to 100", 0, 100, "%"};
    double percent = 3;
    bool ok = arguments_real(arguments, "double-check", percentage, &percent, error);
    *share = percent / 100;
    return ok;
}

static bool read_limits(const Arguments *arguments, HttpConfig *config, Error *error) {
    u128 connections, rate;
    if (!number_parse_within(&connections, arguments_get(arguments, "connections", "4000"),
                             "--connections", 1, 1000000, error) ||
        !number_parse_within(&rate, arguments_get(arguments, "request-rate", "200"),
                             "--request-rate", 1, 1000000, error))
        return false;
    config->most_connections = (size_t)connections, config->request_rate = (double)rate;
    config->is_private = arguments_has(arguments, "private");
    config->patience = 30;
    return arguments_seconds(arguments, "patience", &config->patience, error) &&
           proxies_read(&config->proxies, arguments_get(arguments, "trusted-proxy", NULL),
                        arguments_get(arguments, "prefix", NULL), error);
}

static bool read_text(const Arguments *arguments, const char *name, size_t longest,
                      const char **text, Error *error) {
    *text = arguments_get(arguments, name, NULL);
    json_t *checked = *text && strlen(*text) <= longest ? json_string(*text) : NULL;
    json_decref(checked);
    return checked || !*text ||
           FAIL(error, ERROR_INPUT, "--%s must be UTF-8 text of up to %zu bytes", name, longest);
}

// The caller stops the downloads, whatever happens.
static bool read_introduction(const Arguments *arguments, HttpConfig *config, Error *error) {
    const char *folder = arguments_get(arguments, "downloads", NULL);
    return read_text(arguments, "title", 200, &config->title, error) &&
           read_text(arguments, "about", 4000, &config->about, error) &&
           read_text(arguments, "contact", 400, &config->contact, error) &&
           (!folder || (config->downloads = downloads_start(folder, config->log, error)));
}

// The caller frees the certificate and the key, whatever happens.
static bool read_tls(const Arguments *arguments, char **certificate, char **key, Error *error) {
    const char *certificate_path = arguments_get(arguments, "tls-cert", NULL),
               *key_path = arguments_get(arguments, "tls-key", NULL);
    if (!certificate_path && !key_path) return true;
    if (!certificate_path || !key_path)
        return FAIL(error, ERROR_INPUT, "--tls-cert and --tls-key go together");
    size_t size;
    *certificate = file_read(certificate_path, LARGEST_PEM, &size, error);
    *key = *certificate ? file_read(key_path, LARGEST_PEM, &size, error) : NULL;
    return *key;
}

static bool open_and_serve(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    CoordinatorConfig config = {.ledger_path = arguments_get(arguments, "ledger", DEFAULT_LEDGER),
                                .searches = context->searches,
                                .unit_seconds = 60,
                                .lease_seconds = 120,
                                .quarantines = true,
                                .random = random_secret(),
                                .log = context->log};
    FactorHook hook = {.log = context->log};
    HttpConfig http = {.searches = context->searches, .hook = &hook, .log = context->log};
    Supervisor supervisor;
    Token token;
    Listener listener = {.socket = -1};
    char *certificate = NULL, *key = NULL;
    bool ok =
        supervisor_open(&supervisor, error) &&
        arguments_seconds(arguments, "unit-seconds", &config.unit_seconds, error) &&
        arguments_seconds(arguments, "lease-seconds", &config.lease_seconds, error) &&
        read_share(arguments, &config.check_share, error) &&
        factor_hook_read(&hook.config, arguments, error) && read_limits(arguments, &http, error) &&
        read_tls(arguments, &certificate, &key, error) && settings_token(context, &token, error) &&
        read_introduction(arguments, &http, error) &&
        listener_open(&listener, arguments_get(arguments, "listen", DEFAULT_ADDRESS), error);
    http.certificate = certificate, http.key = key;
    http.coordinator = ok ? coordinator_open(&config, clock_now(), error) : NULL;
    ok = http.coordinator &&
         factor_hook_start(&hook, coordinator_ledger(http.coordinator), signals_catch(), error) &&
         serve(&http, &token, &listener, &supervisor, config.ledger_path, error);
    factor_hook_stop(&hook);
    downloads_stop(http.downloads);
    if (http.coordinator) coordinator_close(http.coordinator);
    listener_close(&listener);
    supervisor_close(&supervisor);
    free(certificate);
    free(key);
    return ok;
}

// The log goes through a queue, so that a reader who falls behind cannot hold up the coordinator.
static bool run(Context *context, Error *error) {
    context->log.queue = log_queue_start(error);
    bool ok = context->log.queue && open_and_serve(context, error);
    log_stop_queue(&context->log);
    return ok;
}

static const Option OPTIONS[] = {
    {"ledger", "FILE", "where jobs and results are kept (default: " DEFAULT_LEDGER ")"},
    {"listen", "HOST:PORT", "default: " DEFAULT_ADDRESS ", for this machine alone"},
    {"token-file", "FILE", "default: $DIVVY_TOKEN, or LEDGER.token, made if missing"},
    {"tls-cert", "FILE", "serve HTTPS with this certificate chain, in PEM form"},
    {"tls-key", "FILE", "and this private key"},
    {"title", "TEXT", "the search's name, for the dashboard"},
    {"about", "TEXT", "what it is for"},
    {"contact", "TEXT", "whom to ask: an e-mail address, a web page or a name"},
    {"downloads", "DIR", "offer this folder's packages to new volunteers"},
    {"private", NULL, "ask for a token on reads too"},
    {"unit-seconds", "S", "how long a unit should take its worker (default: 60)"},
    {"lease-seconds", "S", "how long a lease outlives a heartbeat (default: 120)"},
    {"double-check", "PERCENT", "of units to have another account rerun (default: 3)"},
    {"connections", "N", "how many to serve at once (default: 4000)"},
    {"request-rate", "N", "requests a second from one caller (default: 200)"},
    {"patience", "S", "with a slow client, or a stuck disk (default: 30)"},
    {"trusted-proxy", "LIST", "addresses or networks whose X-Forwarded-For is believed"},
    {"prefix", "PATH", "also serve under this path, for a proxy that keeps it"},
    OPTION_ON_FACTOR,
    OPTION_ON_FACTOR_SECONDS,
    OPTION_LOG_LEVEL,
    OPTION_LOG_FORMAT,
    OPTIONS_END,
};

const Command COMMAND_SERVE = {
    .name = "serve",
    .usage = "[--ledger FILE] [--listen HOST:PORT]",
    .summary = "Hand out work to workers, and check and keep their results.",
    .example = "--listen 0.0.0.0:8423",
    .options = OPTIONS,
    .run = run,
};
