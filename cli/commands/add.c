// `divvy add` turns its command line into a job, gives the job to a coordinator, and prints its id.
#include <stdio.h>

#include "cli/support/connection.h"
#include "cli/support/settings.h"
#include "searches/transfer.h"

static bool run(Context *context, Error *error) {
    Job *job = settings_job(context, error);
    Connection connection;
    if (!job || !connection_open(&connection, context, true, error)) return job_close(job), false;
    json_t *reply = link_add_job(connection.link, job, error);
    connection_close(&connection);
    int64_t id = 0;
    bool ok = reply && (wire_id(reply, "id", &id, error) ||
                        FAIL(error, ERROR_NETWORK, "the reply is not a coordinator's"));
    if (ok) printf("%lld\n", (long long)id);
    if (ok && json_is_false(json_object_get(reply, "created")))
        fprintf(stderr, "The coordinator already has this job.\n");
    json_decref(reply);
    job_close(job);
    return ok;
}

static const Option OPTIONS[] = {OPTION_SERVER, OPTION_TOKEN_FILE, OPTION_CA_FILE, OPTIONS_END};

const Command COMMAND_ADD = {
    .name = "add",
    .usage = "SEARCH [--server URL]",
    .summary = "Give a job to a coordinator, and print its id.",
    .example = "mersenne 100M:101M --bits 60:64",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = SIZE_MAX,
    .takes_search = true,
    .run = run,
};
