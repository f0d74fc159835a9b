// The report on one number: its factors, what has been searched for it, and the jobs still to come.
#include "server/ledger/numbers.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/list.h"
#include "searches/names.h"
#include "server/ledger/coverage.h"
#include "server/ledger/objects.h"

enum { LISTED_JOBS = 100 };

// A job that keeps only the smallest factor says nothing about what lies above that.
static Span up_to_smallest(Ledger *ledger, const Job *scan, Searched searched, uint64_t index) {
    Point at;
    u128 place = index - scan->search->coverage->range(scan).first + 1;
    if (scan->keeps_smallest && ledger_offset_smallest(ledger, searched.job, place, &at))
        searched.span.end = point_lesser(searched.span.end, point_next(at));
    return searched.span;
}

static void add_stretches(Ledger *ledger, const Job *job, Span span, uint64_t index,
                          SpanList *list) {
    if (!job->search->coverage->stretches(job, span, index, list)) query_fail_memory(ledger);
}

static SearchedList find_searched(Ledger *ledger, const Search *search, NumberRange number) {
    SearchedList found = {0};
    ledger_coverage_find(ledger, number, search->coverage->rows(number.first), SIZE_MAX, &found);
    return found;
}

static SpanList stretches_of(Ledger *ledger, const Search *search, NumberRange number) {
    SearchedList found = find_searched(ledger, search, number);
    SpanList stretches = {0};
    for (const Searched *searched = found.items; searched < found.items + found.count; searched++) {
        Job *scan = ledger_scan_open(ledger, searched->job, searched->scan);
        if (scan)
            add_stretches(ledger, scan, up_to_smallest(ledger, scan, *searched, number.first),
                          number.first, &stretches);
        job_close(scan);
    }
    free(found.items);
    spans_merge(&stretches);
    return stretches;
}

static json_t *decimal(const mpz_t value) {
    char *text = mpz_get_str(NULL, 10, value);
    json_t *json = json_string(text);
    free(text);
    return json;
}

static json_t *list_ranges(const Search *search, uint64_t index, const SpanList *stretches) {
    json_t *list = json_array();
    mpz_t from, below;
    mpz_inits(from, below, NULL);
    for (size_t i = 0; i < stretches->count; i++) {
        search->coverage->bound(search, index, stretches->items[i].begin, from);
        search->coverage->bound(search, index, stretches->items[i].end, below);
        wire_append(&list, json_pack("{s:o, s:o}", "from", decimal(from), "below", decimal(below)));
    }
    mpz_clears(from, below, NULL);
    return list;
}

// Sets NAME_below and NAME_bits, which are null for a bound of 0. The bits are rounded down.
static void set_bound(Ledger *ledger, json_t *report, const char *name, const mpz_t bound) {
    long exponent;
    double fraction = 2 * mpz_get_d_2exp(&exponent, bound);
    double bits = (double)(exponent - 1) + fmin(floor(100 * log2(fraction)), 99) / 100;
    row_set(ledger, report, text_of("%s_below", name).text,
            mpz_sgn(bound) ? decimal(bound) : json_null());
    row_set(ledger, report, text_of("%s_bits", name).text,
            mpz_sgn(bound) ? json_real(bits) : json_null());
}

static json_t *report_stretches(Ledger *ledger, const Search *search, NumberRange number,
                                const SpanList *stretches, json_t *name) {
    json_t *report = json_pack("{s:o, s:s}", "number", name, "search", search->name);
    unsigned imported = stretches ? ledger_imported_bits(ledger, number) : 0;
    mpz_t bound;
    mpz_init(bound);
    if (stretches) search->coverage->deepen(search, number.first, stretches, bound);
    set_bound(ledger, report, "searched", bound);
    mpz_set_ui(bound, 0);
    if (imported) mpz_setbit(bound, imported);
    set_bound(ledger, report, "imported", bound);
    if (stretches) search->coverage->deepen(search, number.first, stretches, bound);
    set_bound(ledger, report, "reached", bound);
    mpz_clear(bound);
    row_set(ledger, report, "factors",
            stretches ? ledger_factors_of(ledger, number) : json_array());
    row_set(ledger, report, "searched",
            stretches ? list_ranges(search, number.first, stretches) : json_array());
    return report;
}

json_t *ledger_report_depth(Ledger *ledger, const Search *search, NumberRange number,
                            json_t *name) {
    SpanList stretches = stretches_of(ledger, search, number);
    json_t *report = report_stretches(ledger, search, number, &stretches, name);
    free(stretches.items);
    return report;
}

// A list is not loaded for this. The query has found the number in it.
static bool is_to_come(Ledger *ledger, const Search *search, int64_t id, bool is_list,
                       uint64_t index) {
    Span rows = search->coverage->rows(index);
    if (search->lists) rows.end = ledger_row_end(ledger, id, index);
    PendingList pending = {0};
    ledger_units_pending(ledger, id, rows, &pending);
    Job *job = pending.count && !is_list ? ledger_scan_open(ledger, id, 0) : NULL;
    SpanList stretches = {0};
    for (size_t i = 0; job && !stretches.count && i < pending.count; i++)
        add_stretches(ledger, job, span_overlap(rows, pending.items[i].span), index, &stretches);
    bool has_work = is_list ? pending.count && rows.end.column != 1 : stretches.count;
    job_close(job);
    free(stretches.items);
    free(pending.items);
    return has_work;
}

static json_t *list_jobs_to_come(Ledger *ledger, const Search *search, NumberRange number) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT id, title, state, list AS \":\" FROM jobs INDEXED BY jobs_by_number WHERE series = "
        "?1 "
        "AND first_number <= ?2 AND last_number >= ?2 AND finished_at IS NULL AND state != "
        "'cancelled' "
        "AND (NOT list OR EXISTS (SELECT 1 FROM listed WHERE list = jobs.list AND number = ?2 AND "
        "  bits < 0 + substr(json_extract(spec, '$.bits'), instr(json_extract(spec, '$.bits'), "
        "':') + 1))) "
        "ORDER BY priority DESC, id",
        INTEGER(number.series), INDEX(number.first));
    json_t *list = json_array();
    while (json_array_size(list) < LISTED_JOBS && query_step(ledger, rows))
        if (is_to_come(ledger, search, sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 3),
                       number.first))
            wire_append(&list, row_object(ledger, rows));
    return list;
}

json_t *ledger_report_number(Ledger *ledger, const char *typed) {
    NumberName name;
    Error error;
    if (!number_name_read(&name, ledger->searches, typed, &error))
        return number_name_clear(&name), ledger_fail(ledger, &error), NULL;
    const Search *search = name.search;
    NumberRange number = {0};
    bool is_located = search->coverage && search->coverage->locate(search, name.text, &number);
    json_t *report = is_located
                         ? ledger_report_depth(ledger, search, number, json_string(name.text))
                         : report_stretches(ledger, search, number, NULL, json_string(name.text));
    row_set(ledger, report, "prime",
            json_boolean(SELECT_INTEGER(ledger,
                                        "SELECT 1 FROM findings WHERE list = '" LIST_PRIMES
                                        "' AND entry = json_quote(?)",
                                        TEXT(name.text))));
    row_set(ledger, report, "jobs_to_come",
            is_located ? list_jobs_to_come(ledger, search, number) : json_array());
    number_name_clear(&name);
    return report;
}

// A result that holds the window's first and last numbers at some prime holds all that lie between.
json_t *ledger_report_window(Ledger *ledger, const Job *job) {
    const NumberRange window = job->search->coverage->range(job);
    SearchedList found =
        find_searched(ledger, job->search, (NumberRange){window.series, window.last, window.first});
    SpanList stretches = {0}, ends = {0};
    for (const Searched *searched = found.items; searched < found.items + found.count; searched++) {
        Job *scan = ledger_scan_open(ledger, searched->job, searched->scan);
        ends.count = 0;
        if (scan) add_stretches(ledger, scan, searched->span, window.first, &ends);
        if (scan) add_stretches(ledger, scan, searched->span, window.last, &ends);
        Span both = ends.count == 2 ? span_overlap(ends.items[0], ends.items[1]) : (Span){0};
        if (!span_is_empty(both) && !LIST_PUSH(&stretches, both)) query_fail_memory(ledger);
        job_close(scan);
    }
    spans_merge(&stretches);
    json_t *ranges = list_ranges(job->search, window.first, &stretches);
    free(found.items), free(stretches.items), free(ends.items);
    return ranges;
}
