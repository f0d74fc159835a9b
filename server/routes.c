// The routes: which handler answers which call, and the status routes' queries.
#include <string.h>

#include "common/number.h"
#include "server/handlers.h"

enum { DEFAULT_PAGE = 1000, LARGEST_PAGE = 10000 };

typedef struct {
    int64_t job; // from the path, or from ?job=
    Page page;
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

static json_t *get_job(Ledger *ledger, Query query) {
    json_t *report = ledger_report_job(ledger, query.job, query.page);
    if (report) return report;
    Error error;
    error_set(&error, ERROR_MISSING, "there is no job %lld", (long long)query.job);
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

typedef struct {
    const char *path; // one that ends in a slash is followed by a job's id
    json_t *(*get)(Ledger *ledger, Query query);
    json_t *(*post)(Coordinator *coordinator, const json_t *body, Moment now, Error *error);
} Route;

static const Route ROUTES[] = {
    {"/healthz", get_health, NULL},
    {"/v1/status", get_status, NULL},
    {"/v1/jobs", get_jobs, handle_add_job},
    {"/v1/jobs/", get_job, NULL},
    {"/v1/factors", get_factors, NULL},
    {"/v1/smallest-factors", get_smallest, NULL},
    {"/v1/workers", get_workers, NULL},
    {"/v1/leases", NULL, handle_lease},
    {"/v1/heartbeats", NULL, handle_heartbeat},
    {"/v1/results", NULL, handle_result},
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
                 {"job=", &query->job, 1, INT64_MAX}};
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

json_t *coordinator_call(Coordinator *coordinator, Call call, Moment now, Error *error) {
    Query query = {0, {0, DEFAULT_PAGE}};
    const char *rest = call.path;
    const Route *route = find_route(&rest, &query);
    if (!route || (call.body ? !route->post : !route->get))
        return FAIL_NULL(error, ERROR_MISSING, "there is no route %s %s",
                         call.body ? "POST" : "GET", text_excerpt(call.path).text);
    if (call.body) return route->post(coordinator, call.body, now, error);
    if (!read_query(rest, &query, error)) return NULL;
    ledger_begin(coordinator->ledger, now);
    return coordinator_commit(coordinator, route->get(coordinator->ledger, query), error);
}
