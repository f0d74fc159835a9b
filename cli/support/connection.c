// Reaching a coordinator for one command.
#include "cli/support/connection.h"

#include <unistd.h>

#include "cli/support/settings.h"

// Only `run` and `serve` make ledgers, so that a slip in the name is not taken for a new one.
bool reach_open_ledger(Reach *reach, const Context *context, const char *path, bool writes,
                       Error *error) {
    const CoordinatorConfig config = {.ledger_path = path,
                                      .read_only = !writes || access(path, F_OK) != 0,
                                      .searches = context->searches,
                                      .log = {LOG_NOTHING, false}};
    reach->coordinator = coordinator_open(&config, clock_now(), error);
    reach->link = reach->coordinator ? coordinator_link(reach->coordinator) : NULL;
    return reach->link;
}

bool reach_open(Reach *reach, const Context *context, bool writes, Error *error) {
    const char *ledger = arguments_get(&context->arguments, "ledger", NULL);
    if (ledger && arguments_has(&context->arguments, "server"))
        return FAIL(error, ERROR_INPUT, "give either --server or --ledger, not both");
    if (ledger) return reach_open_ledger(reach, context, ledger, writes, error);
    reach->coordinator = NULL;
    reach->link = &reach->client.link;
    return settings_client(context, writes, &reach->client, error);
}

void reach_close(Reach *reach) {
    if (reach->coordinator) coordinator_close(reach->coordinator);
}

json_t *reach_post(const Reach *reach, const char *path, json_t *body, Error *error) {
    if (!body) return FAIL_NULL(error, ERROR_INPUT, "a name is not valid UTF-8");
    for (double until = clock_seconds() + 2;; clock_sleep(0.1)) {
        json_t *reply = link_post(reach->link, path, json_incref(body), NULL, error);
        if (reply || error->kind != ERROR_NETWORK || clock_seconds() > until)
            return json_decref(body), reply;
    }
}
