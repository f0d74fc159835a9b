// The routes: which handler answers which call, and the status routes' queries.
#include <string.h>

#include "common/math/number.h"
#include "server/rules/state.h"

enum { DEFAULT_PAGE = 1000, LARGEST_PAGE = 10000 };

typedef struct {
    int64_t job; // from the path, or from ?job=
    Page page;
    int64_t row;
} Query;

static json_t *get_health(Ledger *ledger, Query query) {
    (void)ledger, (void)query;
    return json_pack("{s:b}", "ok", true);
}

static json_t *get_status(Ledger *ledger, Query query) {
    (void)query;
    return ledger_report_status(ledger);
}

static json_t *get_jobs(Ledger *ledger, Query query) {
    return ledger_report_jobs(ledger, query.page);
}

// A report of one job is NULL if there is no such job.
static json_t *of_job(Ledger *ledger, Query query, json_t *report) {
    if (report) return report;
    Error error;
    error_set(&error, ERROR_MISSING, "there is no job %lld", (long long)query.job);
    ledger_fail(ledger, &error);
    return NULL;
}

static json_t *get_job(Ledger *ledger, Query query) {
    return of_job(ledger, query, ledger_report_job(ledger, query.job, query.page));
}

static json_t *get_row(Ledger *ledger, Query query) {
    if (query.job && query.row)
        return of_job(ledger, query, ledger_report_row(ledger, query.job, (uint64_t)query.row));
    Error error;
    error_set(&error, ERROR_INPUT, "name the job and the row: ?job=ID&row=N");
    ledger_fail(ledger, &error);
    return NULL;
}

static json_t *get_factors(Ledger *ledger, Query query) {
    return ledger_report_factors(ledger, query.job, query.page);
}

static json_t *get_smallest(Ledger *ledger, Query query) {
    if (query.job) return ledger_report_smallest(ledger, query.job, query.page);
    Error error;
    error_set(&error, ERROR_INPUT, "name the job: ?job=ID");
    ledger_fail(ledger, &error);
    return NULL;
}

static json_t *get_workers(Ledger *ledger, Query query) {
    return ledger_report_workers(ledger, query.page);
}

static json_t *get_volunteers(Ledger *ledger, Query query) {
    return ledger_report_volunteers(ledger, query.page);
}

typedef struct {
    const char *path; // one that ends in a slash is followed by a job's id
    json_t *(*get)(Ledger *ledger, Query query);
    json_t *(*post)(Coordinator *coordinator, const Post *post, Error *error);
    CallQueue queue;     // of a post
    bool for_volunteers; // they may post to it, and not the operator alone
    bool is_costly;      // to get: it can hold the ledger for seconds, so only the operator may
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

static bool read_integer(const char **text, int64_t most, int64_t *value) {
    u128 parsed;
    if (!number_read_decimal(text, &parsed) || parsed > (u128)most) return false;
    *value = (int64_t)parsed;
    return true;
}

// Moves `*path` to its query.
static const Route *find_route(const char **path, Query *query) {
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        size_t length = strlen(route->path);
        if (strncmp(*path, route->path, length) != 0) continue;
        const char *rest = *path + length;
        if (rest[-1] == '/' && !read_integer(&rest, INT64_MAX, &query->job)) continue;
        if (*rest && *rest != '?') continue;
        *path = rest;
        return route;
    }
    return NULL;
}

// Parameters that it does not know are ignored.
static bool read_query(const char *text, Query *query, Error *error) {
    const struct {
        const char *name;
        int64_t *value, least, most;
    } known[] = {{"after=", &query->page.after, 0, INT64_MAX},
                 {"limit=", &query->page.limit, 1, LARGEST_PAGE},
                 {"job=", &query->job, 1, INT64_MAX},
                 {"row=", &query->row, 1, INT64_MAX}};
    for (; *text++; text += strcspn(text, "&"))
        for (size_t i = 0; i < COUNT_OF(known); i++) {
            size_t length = strlen(known[i].name);
            if (strncmp(text, known[i].name, length) != 0) continue;
            const char *rest = text + length;
            if (!read_integer(&rest, known[i].most, known[i].value) ||
                *known[i].value < known[i].least || (*rest && *rest != '&'))
                return FAIL(error, ERROR_INPUT, "%s takes a number from %lld to %lld",
                            known[i].name, (long long)known[i].least, (long long)known[i].most);
        }
    return true;
}

static const Route *admit(const char **path, bool is_post, int64_t account, Query *query,
                          Error *error) {
    Text shown = text_excerpt(*path);
    shown.text[strcspn(shown.text, "?")] = '\0';
    const Route *route = find_route(path, query);
    if (!route || (is_post ? !route->post : !route->get))
        return FAIL_NULL(error, ERROR_MISSING, "there is no route %s %s", is_post ? "POST" : "GET",
                         shown.text);
    bool is_for_others = is_post ? account && route->for_volunteers : !route->is_costly;
    if (is_for_others || account == ACCOUNT_OPERATOR) return route;
    return FAIL_NULL(error, ERROR_FORBIDDEN, "that takes the operator's token");
}

bool coordinator_admits(const char *path, bool is_post, int64_t account, CallQueue *queue,
                        Error *error) {
    Query query;
    const Route *route = admit(&path, is_post, account, &query, error);
    if (route) *queue = is_post ? route->queue : QUEUE_READS;
    return route;
}

json_t *coordinator_call(Coordinator *coordinator, Call call, int64_t account, Moment now,
                         Error *error) {
    Query query = {.page.limit = DEFAULT_PAGE};
    const char *rest = call.path;
    const Route *route = admit(&rest, call.body, account, &query, error);
    if (!route) return NULL;
    if (call.body)
        return route->post(coordinator, &(Post){call.body, account, query.job, now}, error);
    if (!read_query(rest, &query, error)) return NULL;
    ledger_begin(coordinator->ledger, now);
    return coordinator_commit(coordinator, route->get(coordinator->ledger, query), error);
}
