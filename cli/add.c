// divvy add: gives a job to a coordinator.
#include <stdio.h>

#include "cli/settings.h"
#include "common/clock.h"
#include "common/wire.h"

// Adding is safe to repeat, so a coordinator that is just starting gets a moment.
static json_t *post_patiently(Client *client, const Job *job, Error *error) {
    for (double until = clock_seconds() + 2;; clock_sleep(0.1)) {
        json_t *reply = link_post(&client->link, "/v1/jobs", json_incref(job->spec), NULL, error);
        if (reply || error->kind != ERROR_NETWORK || clock_seconds() > until) return reply;
    }
}

static bool run(Context *context, Error *error) {
    Job *job = settings_job(context, error);
    Client client;
    json_t *reply = job && settings_client(context, true, &client, error)
                        ? post_patiently(&client, job, error)
                        : NULL;
    int64_t id = 0;
    bool ok = reply &&
              (wire_id(reply, "id", &id, error) ||
               FAIL(error, ERROR_NETWORK, "%s did not answer as a coordinator does", client.url));
    if (ok) printf("%lld\n", (long long)id);
    if (ok && json_is_false(json_object_get(reply, "created")))
        fprintf(stderr, "The coordinator already has this job.\n");
    json_decref(reply);
    job_close(job);
    return ok;
}

static const Option OPTIONS[] = {OPTION_SERVER, OPTION_TOKEN_FILE, OPTIONS_END};

const Command COMMAND_ADD = {
    .name = "add",
    .usage = "SEARCH [--server URL]",
    .summary = "Give a job to a coordinator, and print its id.",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = SIZE_MAX,
    .takes_search = true,
    .run = run,
};
