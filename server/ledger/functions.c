// The SQL functions through which queries ask a search about its jobs, and compare names.
#include <stdlib.h>

#include "common/base/name.h"
#include "server/ledger/query.h"

// Opens the job whose spec is a value, for the caller to close.
static Job *open_spec(sqlite3_context *context, sqlite3_value *value) {
    const char *spec = (const char *)sqlite3_value_text(value);
    Error error;
    Job *job = ledger_spec_open(sqlite3_user_data(context), 0, spec ? spec : "", &error);
    if (!job) sqlite3_result_error(context, error.message, -1);
    return job;
}

static bool read_point(sqlite3_context *context, sqlite3_value *value, Point *at) {
    if (value_point(value, at)) return true;
    sqlite3_result_error(context, "it holds a damaged value", -1);
    return false;
}

static void return_index(sqlite3_context *context, uint64_t index) {
    sqlite3_result_int64(context, INDEX(index).integer);
}

// span_work(spec, start, stop)
static void span_work(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    Span span;
    if (!read_point(context, values[1], &span.begin) || !read_point(context, values[2], &span.end))
        return;
    Job *job = open_spec(context, values[0]);
    if (job) sqlite3_result_double(context, job_work(job, span));
    job_close(job);
}

// span_class(start, stop)
static void class_of_span(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    Span span;
    if (read_point(context, values[0], &span.begin) && read_point(context, values[1], &span.end))
        sqlite3_result_int64(context, span_class(span));
}

// job_numbers(search, spec, which) gives the series, the first index or the last, for a `which` of
// 0, 1 or 2. All are 0 for a search whose jobs share no work. The job must not be a list.
static void job_numbers(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    const Ledger *ledger = sqlite3_user_data(context);
    Error ignored;
    const char *name = (const char *)sqlite3_value_text(values[0]);
    const Search *search = name ? search_find(ledger->searches, name, &ignored) : NULL;
    sqlite3_result_int(context, 0);
    Job *job = search && search->coverage ? open_spec(context, values[1]) : NULL;
    if (!job) return;
    NumberRange numbers = search->coverage->range(job);
    int which = sqlite3_value_int(values[2]);
    if (which)
        return_index(context, which == 1 ? numbers.first : numbers.last);
    else
        sqlite3_result_int64(context, numbers.series);
    job_close(job);
}

// finding_number(spec, point, entry) gives the index of the number that a divisor divides.
static void finding_number(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    Finding divisor = {0};
    Job *job = read_point(context, values[1], &divisor.at) ? open_spec(context, values[0]) : NULL;
    divisor.entry = json_loads((const char *)sqlite3_value_text(values[2]), 0, NULL);
    if (job && job->search->coverage)
        return_index(context, job->search->coverage->index_of(job, &divisor));
    json_decref(divisor.entry);
    job_close(job);
}

// job_ghz_days_per_work(search, spec)
static void ghz_days_per_work(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    const Ledger *ledger = sqlite3_user_data(context);
    Error ignored;
    const char *name = (const char *)sqlite3_value_text(values[0]);
    const Search *search = name ? search_find(ledger->searches, name, &ignored) : NULL;
    sqlite3_result_double(context, 0);
    Job *job = search && search->display.ghz_days_per_work ? open_spec(context, values[1]) : NULL;
    if (job) sqlite3_result_double(context, job_ghz_days_per_work(job));
    job_close(job);
}

// job_number_name(spec, index) gives the name of the job's number that has this index, or NULL if
// it has none. A list is not loaded, and is taken to have the number.
static void job_number_name(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    Job *job = open_spec(context, values[0]);
    const SearchCoverage *coverage = job ? job->search->coverage : NULL;
    uint64_t index = (uint64_t)sqlite3_value_int64(values[1]) - (uint64_t)INDEX(0).integer, next;
    json_t *name = coverage && (job_lacks_input(job) ||
                                (coverage->list(job, index, &next, 1) && next == index))
                       ? coverage->name(job, index)
                       : NULL;
    if (name) sqlite3_result_text(context, json_string_value(name), -1, SQLITE_TRANSIENT);
    json_decref(name);
    job_close(job);
}

// folded(text) gives a name as it is compared. Text that is not UTF-8 stays as it is.
static void folded(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[0]);
    char *key = text ? name_fold(text) : NULL;
    if (key)
        sqlite3_result_text(context, key, -1, free);
    else
        sqlite3_result_value(context, values[0]);
}

void functions_define(Ledger *ledger) {
    static const struct {
        const char *name;
        int arguments;
        void (*call)(sqlite3_context *context, int count, sqlite3_value **values);
    } functions[] = {{"span_work", 3, span_work},
                     {"span_class", 2, class_of_span},
                     {"job_numbers", 3, job_numbers},
                     {"finding_number", 3, finding_number},
                     {"job_ghz_days_per_work", 2, ghz_days_per_work},
                     {"job_number_name", 2, job_number_name},
                     {"folded", 1, folded}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        sqlite3_create_function(ledger->database, functions[i].name, functions[i].arguments,
                                SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY, ledger,
                                functions[i].call, NULL, NULL);
}
