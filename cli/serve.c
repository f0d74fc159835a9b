// divvy serve: the coordinator, over HTTP.
#include <unistd.h>

#include "cli/settings.h"
#include "cli/signals.h"
#include "common/file.h"
#include "server/http.h"

// With no token given, the one beside the ledger is used, and made first if need be.
static bool load_token(HttpServer *server, const char *ledger, Error *error) {
    if (*server->token.text) return true;
    Path path;
    if (!path_format(&path, error, "%s.token", ledger)) return false;
    if (!(access(path.text, F_OK) == 0 ? token_read : token_create)(&server->token, path.text,
                                                                    error))
        return false;
    log_line(&server->log, LOG_INFO, "the token for add and work is in %s", path.text);
    return true;
}

static bool serve(HttpServer *server, Listener *listener, const char *ledger, Error *error) {
    const Flag *interrupt = signals_catch();
    if (!load_token(server, ledger, error) || !http_start(server, listener, error)) return false;
    log_line(&server->log, LOG_INFO, "serving %s at %s", ledger, listener->url.text);
    while (!flag_is_raised(interrupt)) {
        clock_sleep(0.25);
        coordinator_expire(server->coordinator, clock_now());
    }
    log_line(&server->log, LOG_INFO, "stopping");
    http_stop(server);
    return true;
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    CoordinatorConfig config = {.ledger_path = arguments_get(arguments, "ledger", DEFAULT_LEDGER),
                                .searches = context->searches,
                                .unit_seconds = 60,
                                .lease_seconds = 120,
                                .random = random_secret()};
    HttpServer server = {0};
    Listener listener;
    if (!arguments_seconds(arguments, "unit-seconds", &config.unit_seconds, error) ||
        !arguments_seconds(arguments, "lease-seconds", &config.lease_seconds, error) ||
        !settings_token(context, &server.token, error) ||
        !listener_open(&listener, arguments_get(arguments, "listen", DEFAULT_ADDRESS), error))
        return false;
    server.coordinator = coordinator_open(&config, clock_now(), error);
    bool ok = server.coordinator && serve(&server, &listener, config.ledger_path, error);
    if (server.coordinator) coordinator_close(server.coordinator);
    listener_close(&listener);
    return ok;
}

static const Option OPTIONS[] = {
    {"ledger", "FILE", "where jobs and results are kept (default: " DEFAULT_LEDGER ")"},
    {"listen", "HOST:PORT", "default: " DEFAULT_ADDRESS ", which only this machine can reach"},
    {"token-file", "FILE", "default: $DIVVY_TOKEN, or LEDGER.token, which is made if missing"},
    {"unit-seconds", "S", "how long a unit should take its worker (default: 60)"},
    {"lease-seconds", "S", "how long a lease outlives its last heartbeat (default: 120)"},
    OPTIONS_END,
};

const Command COMMAND_SERVE = {
    .name = "serve",
    .usage = "[--ledger FILE] [--listen HOST:PORT]",
    .summary = "Hand out work to workers, and check and keep their results.",
    .options = OPTIONS,
    .run = run,
};
