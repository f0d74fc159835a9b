// The table of routes, and the matching of a call's path against it.
#include "server/routes/table.h"

#include <string.h>

#include "common/math/number.h"
#include "server/routes/handlers.h"
#include "server/url_query.h"

enum { DEFAULT_PAGE = 1000, LARGEST_PAGE = 10000 };

typedef struct {
    const char *path; // A path that ends in a slash is followed by a job's id.
    GetHandler *get;
    PostHandler *post;
    CallQueue queue;     // A POST waits in this queue.
    bool for_volunteers; // Volunteers may post to it, as well as the operator.
    bool is_costly; // A GET can hold the ledger for seconds, so only the operator may make one.
} Route;

static const Route ROUTES[] = {
    {"/healthz", .get = get_health},
    {"/v1/status", .get = get_status},
    {"/v1/jobs", .get = get_jobs, .post = handle_add_job},
    {"/v1/jobs/", .get = get_job, .post = handle_control_job},
    {"/v1/blobs", .post = handle_add_blob},
    {"/v1/factors", .get = get_factors},
    {"/v1/smallest-factors", .get = get_smallest},
    {"/v1/rows", .get = get_row, .is_costly = true},
    {"/v1/workers", .get = get_workers},
    {"/v1/volunteers", .get = get_volunteers, .post = handle_add_volunteer},
    {"/v1/revocations", .post = handle_revoke},
    {"/v1/pardons", .post = handle_pardon},
    {"/v1/allowances", .post = handle_allowance},
    {"/v1/reopenings", .post = handle_reopen},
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
    bool is_for_others = is_post ? account && route->for_volunteers : !route->is_costly;
    if (is_for_others || account == ACCOUNT_OPERATOR) return route;
    return FAIL_NULL(error, ERROR_FORBIDDEN, "that takes the operator's token");
}

bool routes_admit(const char *path, bool is_post, int64_t account, CallQueue *queue, Error *error) {
    Query query;
    const Route *route = admit(path, is_post, account, &query, error);
    if (route) *queue = is_post ? route->queue : QUEUE_READS;
    return route;
}

json_t *routes_call(Coordinator *coordinator, Call call, int64_t account, Moment now,
                    Error *error) {
    Query query = {.page.limit = DEFAULT_PAGE};
    const Route *route = admit(call.path, call.body, account, &query, error);
    if (!route) return NULL;
    if (call.body)
        return route->post(coordinator, &(Post){call.body, account, query.job, now}, error);
    if (!read_query(call.path, &query, error)) return NULL;
    ledger_begin(coordinator->ledger, now);
    return coordinator_commit(coordinator, route->get(coordinator->ledger, query), error);
}
