// The table of views, and their queries.
#include "server/views/views.h"

#include <stdlib.h>
#include <string.h>

#include "server/ledger/blobs.h"
#include "server/ledger/views.h"
#include "server/url_query.h"
#include "server/views/coverage.h"

enum { ROWS_IN_A_PAGE = 10, LONGEST_TEXT = 200, SHOWN_AT_EACH_END = 40 };
enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static const struct {
    const char *name;
    int64_t period_seconds, periods;
} SPANS[] = {{"hour", MINUTE, 60},
             {"day", (int64_t)20 * MINUTE, 72},
             {"month", (int64_t)12 * HOUR, 60},
             {"year", (int64_t)5 * DAY, 73}};

// What the functions below need to make one view.
typedef struct {
    Ledger *ledger;
    SearchTable searches;
    JobCache *job_cache;
    const ViewQuery *query;
    RowFilter filter;
} Source;

// Returns NULL if the row names no search, or one that this program lacks. Such a row only loses
// some detail.
static const Search *search_of(const Source *source, const json_t *row) {
    Error unknown;
    const char *name = json_string_value(json_object_get(row, "search"));
    return name ? search_find(source->searches, name, &unknown) : NULL;
}

static void add_units(const Source *source, const json_t *rows) {
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        const Search *search = search_of(source, row);
        json_object_set_new(row, "unit", json_string(search ? search->display.work_unit : ""));
    }
}

// The job is not put into the coordinator's cache, where it could push out one that workers need.
static Job *load_job(const Source *source, int64_t id, Error *error) {
    json_t *spec = ledger_job_spec(source->ledger, id);
    JobCache scratch = JOB_CACHE_EMPTY;
    Job *job = job_cache_find(source->job_cache, spec);
    if (!job) job = ledger_job_open(source->ledger, source->searches, &scratch, spec, error);
    job_cache_clear(&scratch);
    json_decref(spec);
    return job;
}

// Fails the transaction if there is no such job.
static json_t *list_jobs(const Source *source) {
    json_t *page = ledger_view_jobs(source->ledger, &source->filter);
    const RowFilter *filter = &source->filter;
    if (filter->job && !*filter->match && !filter->skip &&
        !json_array_size(json_object_get(page, "jobs"))) {
        Error error;
        error_set(&error, ERROR_MISSING, "there is no job %lld", (long long)filter->job);
        ledger_fail(source->ledger, &error);
    }
    return page;
}

static json_t *make_summary(const Source *source) {
    json_t *summary = ledger_view_summary(source->ledger);
    add_units(source, json_object_get(summary, "searches"));
    return summary;
}

// A search that names no lists of its own is about factors.
static json_t *count_findings(const Source *source, const json_t *row, int64_t job) {
    const Search *search = search_of(source, row);
    if (!search || !search->display.lists)
        return json_pack("[{s:s, s:O}]", "noun", "factor", "count",
                         json_object_get(row, "factor_count"));
    json_t *counts = json_array();
    for (const ListForm *list = search->display.lists; list->name; list++)
        wire_append(&counts, json_pack("{s:s, s:I}", "noun", list->noun, "count",
                                       (json_int_t)ledger_view_list_length(source->ledger, job,
                                                                           list->name)));
    return counts;
}

static double ghz_days_per_work(const Source *source, int64_t id) {
    Error unknown;
    json_t *spec = ledger_job_spec(source->ledger, id);
    Job *job = job_open(source->searches, spec, &unknown);
    double credit = job ? job_ghz_days_per_work(job) : 0;
    job_close(job);
    json_decref(spec);
    return credit;
}

static json_t *make_jobs(const Source *source) {
    json_t *page = list_jobs(source), *rows = json_object_get(page, "jobs"), *row;
    add_units(source, rows);
    size_t i;
    json_array_foreach (rows, i, row) {
        int64_t id = json_integer_value(json_object_get(row, "id"));
        json_object_set_new(row, "ghz_days_per_work", json_real(ghz_days_per_work(source, id)));
        json_object_set_new(row, "found", count_findings(source, row, id));
    }
    return page;
}

// A finding may be a number of a million digits. Long text that is not ASCII is left whole, rather
// than cut inside a character.
static void shorten(json_t *value) {
    size_t length = json_string_length(value);
    if (length <= LONGEST_TEXT) return;
    const char *text = json_string_value(value);
    json_string_set(value, text_of("%.*s...%s (%zu characters)", SHOWN_AT_EACH_END, text,
                                   text + length - SHOWN_AT_EACH_END, length)
                               .text);
}

// An entry that is identified by position is shown as its search's columns, which include the
// position.
static void explain(const Source *source, json_t *row) {
    const Search *search = search_of(source, row);
    const char *name = json_string_value(json_object_get(row, "list")),
               *place = json_string_value(json_object_get(row, "point"));
    Point at;
    if (!search || !name || !place || !point_read(&place, &at)) return;
    for (const ListForm *list = search->display.lists; list && list->name; list++)
        if (list->is_positional && !strcmp(list->name, name))
            json_object_set_new(row, "entry",
                                search->display.tabulate(at, name, json_object_get(row, "entry")));
}

static json_t *make_findings(const Source *source) {
    json_t *page = ledger_view_findings(source->ledger, &source->filter), *row, *member;
    size_t i;
    const char *key;
    json_array_foreach (json_object_get(page, "findings"), i, row) {
        explain(source, row);
        json_t *entry = json_object_get(row, "entry");
        shorten(entry);
        json_object_foreach (entry, key, member) shorten(member);
    }
    return page;
}

static json_t *make_workers(const Source *source) {
    json_t *page = ledger_view_workers(source->ledger, &source->filter);
    add_units(source, json_object_get(page, "workers"));
    return page;
}

static json_t *make_volunteers(const Source *source) {
    return ledger_view_volunteers(source->ledger, &source->filter);
}

static json_t *make_history(const Source *source) {
    size_t span = source->query->span;
    return ledger_view_history(source->ledger, SPANS[span].period_seconds, SPANS[span].periods);
}

static json_t *make_map(const Source *source) {
    json_decref(list_jobs(source));
    Error error;
    Job *job = load_job(source, source->query->job, &error);
    json_t *map = job ? coverage_of(source->ledger, job, source->query->job, &error) : NULL;
    if (!map) ledger_fail(source->ledger, &error);
    job_close(job);
    return map;
}

enum { TAKES_PAGES = 1, TAKES_JOB = 2, NEEDS_JOB = 4, TAKES_SEARCH = 8, TAKES_SPAN = 16 };

struct View {
    const char *path;
    json_t *(*make)(const Source *source); // It is NULL for the metrics, which are not JSON.
    unsigned takes;
};

static const View VIEWS[] = {
    {"/metrics", NULL, 0},
    {"/v1/views/summary", make_summary, 0},
    {"/v1/views/jobs", make_jobs, TAKES_PAGES | TAKES_JOB},
    {"/v1/views/map", make_map, TAKES_JOB | NEEDS_JOB},
    {"/v1/views/history", make_history, TAKES_SPAN},
    {"/v1/views/findings", make_findings, TAKES_PAGES | TAKES_JOB},
    {"/v1/views/workers", make_workers, TAKES_PAGES},
    {"/v1/views/volunteers", make_volunteers, TAKES_PAGES | TAKES_SEARCH},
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
    if (takes & TAKES_PAGES) url_query_text(path, "match", &query->match);
    if (takes & TAKES_SEARCH && url_query_text(path, "search", &search) &&
        !(query->search = search_find(searches, search.text, error)))
        return false;
    return (!(takes & TAKES_PAGES) ||
            url_query_integer(path, "skip", 0, INT32_MAX, &query->skip, error)) &&
           (!(takes & TAKES_JOB) ||
            url_query_integer(path, "job", 1, INT32_MAX, &query->job, error)) &&
           (!(takes & TAKES_SPAN) || read_span(path, &query->span, error)) &&
           (query->job || !(takes & NEEDS_JOB) ||
            FAIL(error, ERROR_INPUT, "name the job: ?job=ID"));
}

static char *make_json(const ViewQuery *query, const ViewSource *from, Moment now) {
    const Source source = {from->ledger,
                           from->searches,
                           from->job_cache,
                           query,
                           {query->job, query->match.text, query->search ? query->search->name : "",
                            query->skip, ROWS_IN_A_PAGE}};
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
    char *text = query->view->make ? make_json(query, source, now) : metrics_of(mirror, stats);
    if (ledger_end(mirror, error)) return text ? text : NO_MEMORY(error);
    free(text);
    return NULL;
}
