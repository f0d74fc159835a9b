// Opens a link to a coordinator for one command, from the options --server and --ledger.
#include "cli/support/connection.h"

#include <unistd.h>

#include "cli/support/settings.h"

// A ledger that is missing is opened read-only, which fails. So a slip in its name is an error, and
// does not make a new ledger.
bool connection_open_ledger(Connection *connection, const Context *context, const char *path,
                            bool writes, Error *error) {
    const CoordinatorConfig config = {.ledger_path = path,
                                      .read_only = !writes || access(path, F_OK) != 0,
                                      .searches = context->searches,
                                      .log = {.least = LOG_NOTHING}};
    connection->coordinator = coordinator_open(&config, clock_now(), error);
    connection->link = connection->coordinator ? coordinator_link(connection->coordinator) : NULL;
    return connection->link;
}

bool connection_open(Connection *connection, const Context *context, bool writes, Error *error) {
    const char *ledger = arguments_get(&context->arguments, "ledger", NULL);
    if (ledger && arguments_has(&context->arguments, "server"))
        return FAIL(error, ERROR_INPUT, "give either --server or --ledger, not both");
    if (ledger) return connection_open_ledger(connection, context, ledger, writes, error);
    connection->coordinator = NULL;
    connection->link = &connection->client.link;
    return settings_client(context, writes, &connection->client, error);
}

void connection_close(Connection *connection) {
    if (connection->coordinator) coordinator_close(connection->coordinator);
}

bool connection_means_local_ledger(const Context *context, const Error *error) {
    return !arguments_has(&context->arguments, "server") && !environment_value("DIVVY_SERVER") &&
           error->kind == ERROR_NETWORK && access(DEFAULT_LEDGER, F_OK) == 0;
}

json_t *connection_post(Link *link, const char *path, json_t *body, Error *error) {
    if (!body) return FAIL_NULL(error, ERROR_INPUT, "a name is not valid UTF-8");
    for (double until = clock_seconds() + 2;; clock_sleep(0.1)) {
        json_t *reply = link_post(link, path, json_incref(body), NULL, error);
        if (reply || error->kind != ERROR_NETWORK || clock_seconds() > until)
            return json_decref(body), reply;
    }
}
