// The routes that a connected worker calls: it asks for a lease, keeps it alive with heartbeats,
// and sends the result.
#include <stdio.h>
#include <string.h>

#include "common/base/version.h"
#include "server/routes/handlers.h"
#include "server/rules/leasing.h"
#include "server/rules/results.h"

// A worker's build begins with its version, as in "divvy 0.2.0 (CUDA 13.0)".
static bool is_older(const char *build) {
    char version[32];
    return sscanf(build, "divvy %31[0-9.]", version) == 1 && strverscmp(version, DIVVY_VERSION) < 0;
}

json_t *handle_lease(Coordinator *coordinator, const Post *post, Error *error) {
    LeaseRequest request;
    if (!lease_request_read(&request, post->body, error)) return NULL;
    json_t *reply = leasing_serve(coordinator, post->account, &request, post->now, error);
    if (reply && is_older(request.build.text))
        json_object_set_new(reply, "newer_version", json_string(DIVVY_VERSION));
    return reply;
}

json_t *handle_heartbeat(Coordinator *coordinator, const Post *post, Error *error) {
    Heartbeat heartbeat;
    if (!heartbeat_read(&heartbeat, post->body, error)) return NULL;
    double due = leasing_term(&coordinator->config, post->account, post->now).due;
    ledger_begin(coordinator->ledger, post->now);
    LeaseKeys lost = {0};
    for (const LeaseProgress *beat = heartbeat.items; beat < heartbeat.items + heartbeat.count;
         beat++) {
        if (ledger_lease_renew(coordinator->ledger, post->account, beat, due))
            ledger_worker_seen_by_lease(coordinator->ledger, &beat->lease);
        else
            lost.items[lost.count++] = beat->lease;
    }
    return coordinator_commit(coordinator, json_pack("{s:o}", "lost", lease_keys_write(&lost)),
                              error);
}

json_t *handle_result(Coordinator *coordinator, const Post *post, Error *error) {
    Result result = {0};
    json_t *reply = result_read(&result, post->body, error)
                        ? results_take(coordinator, post->account, &result, post->now, error)
                        : NULL;
    result_clear(&result);
    return reply;
}
