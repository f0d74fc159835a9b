// The table of routes, and the matching of a call's path against it.
#include "server/routes/table.h"

#include <string.h>

#include "common/math/number.h"
#include "server/ledger/views.h"
#include "server/routes/handlers.h"
#include "server/rules/job_inputs.h"
#include "server/url_query.h"

enum { DEFAULT_PAGE = 1000, LARGEST_PAGE = 10000 };

// A copy of the heartbeats serves for this many times as long as it took to make.
enum { HEARTBEATS_LIFE_PER_COST = 100 };

typedef struct {
    const char *path; // A path that ends in a slash is followed by a job's id.
    GetHandler *get;
    PostHandler *post;
    CallQueue queue;       // A POST waits in this queue.
    bool for_volunteers;   // Volunteers may post to it, as well as the operator.
    bool is_costly;        // A GET can take seconds, so only the operator may make one.
    bool shows_heartbeats; // A GET shows rates or leases that are out, which are not in the file.
    bool takes_name;       // Its path is followed by a number's name, and not by a job's id.
    bool is_secret;        // Only the operator may see what a GET shows.
    bool needs_invite;     // A POST needs no token, since its body holds the secret of an invite.
} Route;

static const Route ROUTES[] = {
    {"/healthz", .get = get_health},
    {"/v1/status", .get = get_status},
    {"/v1/jobs", .get = get_jobs, .post = handle_add_job, .shows_heartbeats = true},
    {"/v1/jobs/", .get = get_job, .post = handle_control_job, .shows_heartbeats = true},
    {"/v1/blobs", .post = handle_add_blob},
    {"/v1/factors", .get = get_factors},
    {"/v1/smallest-factors", .get = get_smallest},
    {"/v1/numbers", .get = get_numbers},
    {"/v1/numbers/", .get = get_number, .takes_name = true},
    {"/v1/rows", .get = get_row, .is_costly = true},
    {"/v1/workers", .get = get_workers, .shows_heartbeats = true},
    {"/v1/volunteers", .get = get_volunteers, .post = handle_add_volunteer,
     .shows_heartbeats = true},
    {"/v1/revocations", .post = handle_revoke},
    {"/v1/invites", .get = get_invites, .post = handle_add_invite, .is_secret = true},
    {"/v1/invite-revocations", .post = handle_revoke_invite},
    {"/v1/invite-checks", .post = handle_check_invite, QUEUE_READS, .needs_invite = true},
    {"/v1/joins", .post = handle_join, QUEUE_READS, .needs_invite = true},
    {"/v1/pardons", .post = handle_pardon},
    {"/v1/allowances", .post = handle_allowance},
    {"/v1/reopenings", .post = handle_reopen},
    {"/v1/snapshots", .post = handle_snapshot},
    {"/v1/snapshot-reads", .post = handle_read_snapshot},
    {"/v1/leases", .post = handle_lease, QUEUE_LEASES, .for_volunteers = true},
    {"/v1/blob-reads", .post = handle_read_blob, QUEUE_READS, .for_volunteers = true},
    {"/v1/heartbeats", .post = handle_heartbeat, QUEUE_BRIEF, .for_volunteers = true},
    {"/v1/results", .post = handle_result, QUEUE_RESULTS, .for_volunteers = true},
    {"/v1/offline-leases", .post = handle_offline_lease, QUEUE_LEASES, .for_volunteers = true},
    {"/v1/offline-results", .post = handle_offline_result, QUEUE_RESULTS, .for_volunteers = true},
};

static const Route *find_route(const char *path, Query *query) {
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        size_t length = strlen(route->path);
        if (strncmp(path, route->path, length) != 0) continue;
        const char *rest = path + length;
        query->rest = rest;
        if (route->takes_name) return route;
        u128 job = 0;
        if (rest[-1] == '/' && !(number_read_decimal(&rest, &job) && job <= INT64_MAX)) continue;
        if (*rest && *rest != '?') continue;
        query->job = (int64_t)job;
        return route;
    }
    return NULL;
}

// Parameters that no route knows are ignored.
static bool read_query(const char *path, Query *query, Error *error) {
    return url_query_integer(path, "after", 0, INT64_MAX, &query->page.after, error) &&
           url_query_integer(path, "limit", 1, LARGEST_PAGE, &query->page.limit, error) &&
           url_query_integer(path, "job", 1, INT64_MAX, &query->job, error) &&
           url_query_integer(path, "row", 1, INT64_MAX, &query->row, error);
}

static const Route *admit(const char *path, bool is_post, int64_t account, Query *query,
                          Error *error) {
    Text shown = text_excerpt(path);
    shown.text[strcspn(shown.text, "?")] = '\0';
    const Route *route = find_route(path, query);
    if (!route || (is_post ? !route->post : !route->get))
        return FAIL_NULL(error, ERROR_MISSING, "there is no route %s %s", is_post ? "POST" : "GET",
                         shown.text);
    bool is_for_others = is_post ? route->needs_invite || (account && route->for_volunteers)
                                 : !route->is_costly && !route->is_secret;
    if (is_for_others || account == ACCOUNT_OPERATOR) return route;
    return FAIL_NULL(error, ERROR_FORBIDDEN, "that takes the operator's token");
}

InviteUse routes_invite_use(const char *path) {
    Query query;
    const Route *route = find_route(path, &query);
    return !route || !route->needs_invite ? INVITE_UNUSED
           : route->post == handle_join   ? INVITE_JOINS
                                          : INVITE_CHECKED;
}

bool routes_admit(const char *path, bool is_post, int64_t account, CallQueue *queue, Error *error) {
    Query query;
    const Route *route = admit(path, is_post, account, &query, error);
    if (route) *queue = is_post ? route->queue : QUEUE_READS;
    return route;
}

// The operator sees each change at once. Others may see rates and leases that are a little old: by
// a few milliseconds with a few workers, and by a few seconds with thousands.
static void refresh_heartbeats(Coordinator *coordinator, Ledger *mirror) {
    bool is_public = mirror == coordinator->public_mirror;
    if (mirror == coordinator->ledger ||
        (is_public && clock_seconds() < coordinator->heartbeats_fresh_until))
        return;
    double before = clock_thread_seconds();
    ledger_mirror_heartbeats(mirror, coordinator->ledger);
    if (is_public)
        coordinator->heartbeats_fresh_until =
            clock_seconds() + HEARTBEATS_LIFE_PER_COST * (clock_thread_seconds() - before);
}

// The copy of the heartbeats is a transaction of its own, so that a read that fails cannot undo it.
static json_t *answer_get(Coordinator *coordinator, const Route *route, Query query,
                          int64_t account, Moment now, Error *error) {
    Ledger *mirror = account == ACCOUNT_OPERATOR ? coordinator->mirror : coordinator->public_mirror;
    if (route->shows_heartbeats) {
        ledger_begin(mirror, now);
        refresh_heartbeats(coordinator, mirror);
        if (!ledger_end(mirror, error)) return NULL;
    }
    ledger_begin(mirror, now);
    json_t *reply = route->get(mirror, query);
    if (!ledger_end(mirror, error)) return json_decref(reply), NULL;
    return reply ? reply : NO_MEMORY(error);
}

static json_t *answer_post(Coordinator *coordinator, const Route *route, const Post *post,
                           Error *error) {
    CallInputs inputs;
    job_inputs_begin(coordinator, &inputs);
    json_t *reply;
    do reply = route->post(coordinator, post, error);
    while (!reply && job_inputs_load_wanted(coordinator, &inputs, error));
    job_inputs_end(coordinator, &inputs);
    return reply;
}

json_t *routes_call(Coordinator *coordinator, Call call, int64_t account, Moment now,
                    Error *error) {
    Query query = {.page.limit = DEFAULT_PAGE};
    const Route *route = admit(call.path, call.body, account, &query, error);
    if (!route) return NULL;
    if (call.body)
        return answer_post(coordinator, route, &(Post){call.body, account, query.job, now}, error);
    return read_query(call.path, &query, error)
               ? answer_get(coordinator, route, query, account, now, error)
               : NULL;
}
