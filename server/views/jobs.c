// The views of jobs and of their numbers.
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "common/math/number.h"
#include "searches/names.h"
#include "server/ledger/blobs.h"
#include "server/ledger/numbers.h"
#include "server/views/coverage.h"
#include "server/views/source.h"

enum { OFFSETS_IN_A_PAGE = 50 };

// A reader may type a number's name, or a whole number, which is then both an exponent and a job's
// id. "job 12" and "#12" are ids alone.
static RowFilter read_match(const Source *source) {
    RowFilter filter = source->filter;
    const char *text = filter.match, *digits = strncasecmp(text, "job", 3) ? text : text + 3;
    digits += strspn(digits, " #");
    Error ignored;
    u128 value;
    NumberName name = {0};
    if (*text && number_name_read(&name, source->searches, text, &ignored) &&
        name.search->coverage &&
        name.search->coverage->locate(name.search, name.text, &filter.number)) {
        filter.has_number = true;
    } else if (*digits && number_parse_within(&value, digits, "", 1, UINT64_MAX, &ignored)) {
        filter.exact_job = value <= INT64_MAX ? (int64_t)value : 0;
        filter.has_number = digits == text;
        filter.number = (NumberRange){0, (uint64_t)value, (uint64_t)value};
    }
    number_name_clear(&name);
    return filter;
}

// Fails the transaction if the query names a job, and there is none.
static json_t *list_jobs(const Source *source) {
    const RowFilter filter = read_match(source);
    json_t *page = ledger_view_jobs(source->ledger, &filter);
    if (filter.job && !*filter.match && !filter.skip &&
        !json_array_size(json_object_get(page, "jobs"))) {
        Error error;
        error_set(&error, ERROR_MISSING, "there is no job %lld", (long long)filter.job);
        ledger_fail(source->ledger, &error);
    }
    return page;
}

// A search that names no lists of its own is about factors. Its routine lists come last.
static json_t *count_findings(const Source *source, const json_t *row, int64_t job) {
    const Search *search = source_search_of(source, row);
    if (!search || !search->display.lists)
        return json_pack("[{s:s, s:s, s:O}]", "list", LIST_FACTORS, "noun", "factor", "count",
                         json_object_get(row, "factor_count"));
    json_t *counts = json_array();
    for (int routine = 0; routine < 2; routine++)
        for (const ListForm *list = search->display.lists; list->name; list++)
            if (list->is_routine == routine)
                wire_append(&counts, json_pack("{s:s, s:s, s:I}", "list", list->name, "noun",
                                               list->noun, "count",
                                               (json_int_t)ledger_view_list_length(
                                                   source->ledger, job, list->name)));
    return counts;
}

json_t *make_jobs(const Source *source) {
    json_t *page = list_jobs(source), *rows = json_object_get(page, "jobs"), *row;
    source_add_units(source, rows);
    size_t i;
    json_array_foreach (rows, i, row)
        json_object_set_new(
            row, "found",
            count_findings(source, row, json_integer_value(json_object_get(row, "id"))));
    return page;
}

json_t *make_job(const Source *source) {
    static const char *const details[] = {"parked", "levels", "numbers_ended", "offsets"};
    json_t *page = make_jobs(source),
           *status = ledger_report_job(source->ledger, source->query->job, (Page){0, 0});
    json_t *job = json_incref(json_array_get(json_object_get(page, "jobs"), 0));
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (json_object_get(status, details[i]))
            json_object_set(job, details[i], json_object_get(status, details[i]));
    json_decref(page);
    json_decref(status);
    return job;
}

// The job is not put into the coordinator's cache, where it could push out one that workers need.
// If this returns NULL, it has failed the transaction.
static Job *load_job(const Source *source) {
    json_decref(list_jobs(source));
    json_t *spec = ledger_job_spec(source->ledger, source->query->job);
    if (!spec) return NULL;
    JobCache scratch = JOB_CACHE_EMPTY;
    Error error;
    Job *job = job_cache_find(source->job_cache, spec);
    if (!job) job = ledger_job_open(source->ledger, source->searches, &scratch, spec, &error);
    if (!job) ledger_fail(source->ledger, &error);
    job_cache_clear(&scratch);
    json_decref(spec);
    return job;
}

json_t *make_map(const Source *source) {
    Error error;
    Job *job = load_job(source);
    json_t *map = job ? coverage_of(source->ledger, job, source->query->job, &error) : NULL;
    if (job && !map) ledger_fail(source->ledger, &error);
    job_close(job);
    return map;
}

static json_t *describe_offset(const Source *source, const Job *job, int64_t place) {
    NumberRange number = job->search->coverage->range(job);
    number.first = number.last = number.first + (uint64_t)place;
    json_t *factors = json_array();
    ledger_factors_add(source->ledger, number, factors);
    json_t *row =
        json_pack("{s:o, s:o, s:I, s:O?}", "offset",
                  json_sprintf("%" PRId64, job->search->window->of(job).first + place), "number",
                  job->search->coverage->name(job, number.first), "factor_count",
                  (json_int_t)json_array_size(factors), "smallest", json_array_get(factors, 0));
    json_decref(factors);
    return row;
}

// A job without a window has no offsets. The factors are those of every job.
json_t *make_offsets(const Source *source) {
    Job *job = load_job(source);
    if (!job) return NULL;
    const Search *search = job->search;
    const int64_t total = search->window && search->coverage ? search->window->of(job).count : 0,
                  end = LESSER(total, source->filter.skip + OFFSETS_IN_A_PAGE);
    json_t *rows = json_array();
    for (int64_t place = source->filter.skip; place < end; place++)
        wire_append(&rows, describe_offset(source, job, place));
    job_close(job);
    return json_pack("{s:o, s:I, s:o}", "offsets", rows, "total", (json_int_t)total, "next",
                     end < total ? json_integer(end) : json_null());
}

// A name stands for one number. A whole number stands for each number of that exponent in any job.
json_t *make_numbers(const Source *source) {
    const RowFilter filter = read_match(source);
    NumberName name;
    Error ignored;
    json_t *names = number_name_read(&name, source->searches, filter.match, &ignored)
                        ? json_pack("[{s:s}]", "number", name.text)
                    : filter.has_number ? ledger_view_number_names(source->ledger, &filter)
                                        : json_array(),
           *reports = json_array(), *each;
    number_name_clear(&name);
    size_t i;
    json_array_foreach (names, i, each)
        wire_append(&reports,
                    ledger_report_number(source->ledger,
                                         json_string_value(json_object_get(each, "number"))));
    json_decref(names);
    return json_pack("{s:o}", "numbers", reports);
}
