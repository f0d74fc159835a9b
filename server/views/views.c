// The table of views, and their queries.
#include "server/views/views.h"

#include <stdlib.h>
#include <string.h>

#include "server/url_query.h"
#include "server/views/source.h"

enum { ROWS_IN_A_PAGE = 10 };
enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static const struct {
    const char *name;
    int64_t period_seconds, periods;
} SPANS[] = {{"hour", MINUTE, 60},
             {"day", (int64_t)20 * MINUTE, 72},
             {"month", (int64_t)12 * HOUR, 60},
             {"year", (int64_t)5 * DAY, 73}};

static json_t *make_summary(const Source *source) {
    json_t *summary = ledger_view_summary(source->ledger);
    source_add_units(source, json_object_get(summary, "searches"));
    return summary;
}

static json_t *make_history(const Source *source) {
    size_t span = source->query->span;
    return ledger_view_history(source->ledger, SPANS[span].period_seconds, SPANS[span].periods);
}

enum {
    TAKES_SKIP = 1,
    TAKES_MATCH = 2,
    TAKES_PAGES = TAKES_SKIP | TAKES_MATCH,
    TAKES_JOB = 4,
    NEEDS_JOB = 8,
    TAKES_RANKING = 16, // It takes search= and week=.
    TAKES_SPAN = 32,
    TAKES_VOLUNTEER = 64,
    NEEDS_VOLUNTEER = 128,
    TAKES_FINDINGS = 256, // It takes list=, upto= and id=.
};

struct View {
    const char *path;
    ViewMaker *make; // It is NULL for the metrics, which are not JSON.
    unsigned takes;
};

static const View VIEWS[] = {
    {"/metrics", NULL, 0},
    {"/v1/views/summary", make_summary, 0},
    {"/v1/views/trouble", make_trouble, 0},
    {"/v1/views/jobs", make_jobs, TAKES_PAGES | TAKES_JOB},
    {"/v1/views/job", make_job, TAKES_JOB | NEEDS_JOB},
    {"/v1/views/map", make_map, TAKES_JOB | NEEDS_JOB},
    {"/v1/views/offsets", make_offsets, TAKES_SKIP | TAKES_JOB | NEEDS_JOB},
    {"/v1/views/numbers", make_numbers, TAKES_MATCH},
    {"/v1/views/history", make_history, TAKES_SPAN},
    {"/v1/views/findings", make_findings,
     TAKES_PAGES | TAKES_JOB | TAKES_VOLUNTEER | TAKES_FINDINGS},
    {"/v1/views/workers", make_workers, TAKES_PAGES | TAKES_VOLUNTEER},
    {"/v1/views/volunteers", make_volunteers, TAKES_PAGES | TAKES_RANKING},
    {"/v1/views/volunteer", make_volunteer, TAKES_VOLUNTEER | NEEDS_VOLUNTEER},
};

const View *view_find(const char *path) {
    size_t length = strcspn(path, "?");
    for (const View *view = VIEWS; view < VIEWS + COUNT_OF(VIEWS); view++)
        if (!strncmp(view->path, path, length) && !view->path[length]) return view;
    return NULL;
}

const char *view_type(const View *view) {
    return view->make ? "application/json" : METRICS_TYPE;
}

static bool read_span(const char *path, size_t *span, Error *error) {
    Text name;
    if (!url_query_text(path, "span", &name)) return true;
    for (*span = 0; *span < COUNT_OF(SPANS); ++*span)
        if (!strcmp(name.text, SPANS[*span].name)) return true;
    return FAIL(error, ERROR_INPUT, "span= takes hour, day, month or year");
}

// A parameter that the view does not take is ignored, so that it cannot get round the cache.
bool view_query_read(ViewQuery *query, const View *view, const char *path, SearchTable searches,
                     Error *error) {
    *query = (ViewQuery){.view = view};
    const unsigned takes = view->takes;
    Text search;
    if (takes & TAKES_MATCH) url_query_text(path, "match", &query->match);
    if (takes & TAKES_VOLUNTEER) url_query_text(path, "volunteer", &query->volunteer);
    if (takes & TAKES_FINDINGS) url_query_text(path, "list", &query->list);
    if (takes & TAKES_RANKING && url_query_text(path, "search", &search) &&
        !(query->search = search_find(searches, search.text, error)))
        return false;
    return (!(takes & TAKES_SKIP) ||
            url_query_integer(path, "skip", 0, INT32_MAX, &query->skip, error)) &&
           (!(takes & TAKES_JOB) ||
            url_query_integer(path, "job", 1, INT32_MAX, &query->job, error)) &&
           (!(takes & TAKES_RANKING) ||
            url_query_integer(path, "week", 0, 1, &query->week, error)) &&
           (!(takes & TAKES_FINDINGS) ||
            (url_query_integer(path, "upto", 1, INT64_MAX, &query->upto, error) &&
             url_query_integer(path, "id", 1, INT64_MAX, &query->finding, error))) &&
           (!(takes & TAKES_SPAN) || read_span(path, &query->span, error)) &&
           (query->job || !(takes & NEEDS_JOB) ||
            FAIL(error, ERROR_INPUT, "name the job: ?job=ID")) &&
           (*query->volunteer.text || !(takes & NEEDS_VOLUNTEER) ||
            FAIL(error, ERROR_INPUT, "name the volunteer: ?volunteer=NAME"));
}

bool view_query_equal(const ViewQuery *a, const ViewQuery *b) {
    return a->view == b->view && a->job == b->job && a->skip == b->skip && a->upto == b->upto &&
           a->finding == b->finding && a->week == b->week && a->search == b->search &&
           a->span == b->span && !strcmp(a->match.text, b->match.text) &&
           !strcmp(a->volunteer.text, b->volunteer.text) && !strcmp(a->list.text, b->list.text);
}

bool view_query_is_plain(const ViewQuery *query) {
    return !query->job && !query->skip && !query->upto && !query->finding && !*query->match.text &&
           !*query->volunteer.text &&
           (!*query->list.text || !strcmp(query->list.text, LIST_NOTABLE));
}

static char *make_json(const ViewQuery *query, const ViewSource *from, const ProcessStats *stats,
                       Moment now) {
    const RowFilter filter = {.job = query->job,
                              .match = query->match.text,
                              .skip = query->skip,
                              .limit = ROWS_IN_A_PAGE,
                              .finding = query->finding,
                              .upto = query->upto,
                              .search = query->search ? query->search->name : "",
                              .is_week = query->week};
    const Source source = {from->ledger, from->searches, from->job_cache, query, stats, filter};
    json_t *json = query->view->make(&source);
    char *text = json_object_set_new(json, "as_of", json_integer(now.wall)) == 0
                     ? json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15))
                     : NULL;
    json_decref(json);
    return text;
}

char *view_make(const ViewQuery *query, const ViewSource *source, const ProcessStats *stats,
                Error *error) {
    Ledger *mirror = source->ledger;
    Moment now = clock_now();
    ledger_begin(mirror, now);
    char *text =
        query->view->make ? make_json(query, source, stats, now) : metrics_of(mirror, stats);
    if (ledger_end(mirror, error)) return text ? text : NO_MEMORY(error);
    free(text);
    return NULL;
}
