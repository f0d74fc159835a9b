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
    ledger_coverage_find(ledger, number, search->coverage->rows(search, number.first), SIZE_MAX,
                         &found);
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
        json_t *range = json_pack("{s:o, s:o}", "from", decimal(from), "below", decimal(below));
        if (search->coverage->label &&
            json_object_update_new(range, search->coverage->label(search, stretches->items[i])) !=
                0)
            json_decref(range), range = NULL;
        wire_append(&list, range);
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

static SpanList imported_stretches(Ledger *ledger, const Search *search, NumberRange number) {
    SpanList stretches = {0};
    if (!search->coverage->imports) return stretches;
    sqlite3_stmt *rows =
        SELECT_ALL(ledger,
                   "SELECT id FROM jobs INDEXED BY jobs_by_number WHERE series = ?1 AND "
                   "first_number <= ?2 AND last_number >= ?2 AND state != 'cancelled'",
                   INTEGER(number.series), INDEX(number.first));
    while (query_step(ledger, rows)) {
        Job *job = ledger_scan_open(ledger, sqlite3_column_int64(rows, 0), 0);
        if (job && !search->coverage->imports->stretches(job, number.first, &stretches))
            query_fail_memory(ledger);
        job_close(job);
    }
    spans_merge(&stretches);
    return stretches;
}

// What one search knows about a number. Several searches may have the same number.
typedef struct {
    const Search *search;
    NumberRange number;
    SpanList searched, imported;
} Source;

typedef struct {
    Source *items;
    size_t count, capacity;
} SourceList;

static void add_source(Ledger *ledger, SourceList *sources, const Search *search,
                       NumberRange number) {
    Source source = {search, number, stretches_of(ledger, search, number),
                     imported_stretches(ledger, search, number)};
    if (LIST_PUSH(sources, source)) return;
    free(source.searched.items), free(source.imported.items);
    query_fail_memory(ledger);
}

static void sources_clear(SourceList *sources) {
    for (Source *source = sources->items; source < sources->items + sources->count; source++)
        free(source->searched.items), free(source->imported.items);
    free(sources->items);
}

// Another search may have carried the bound past all that this one can express.
static void raise_bound(const Source *source, const SpanList *stretches, mpz_t bound) {
    mpz_t raised;
    mpz_init_set(raised, bound);
    if (stretches->count)
        source->search->coverage->deepen(source->search, source->number.first, stretches, raised);
    if (mpz_cmp(raised, bound) > 0) mpz_set(bound, raised);
    mpz_clear(raised);
}

// Raises the bound for as long as any source's stretches of the wanted kinds carry it further.
static void deepen(const SourceList *sources, bool by_searched, bool by_imported, mpz_t bound) {
    mpz_t before;
    mpz_init(before);
    do {
        mpz_set(before, bound);
        for (const Source *source = sources->items; source < sources->items + sources->count;
             source++) {
            if (by_searched) raise_bound(source, &source->searched, bound);
            if (by_imported) raise_bound(source, &source->imported, bound);
        }
    } while (mpz_cmp(bound, before) > 0);
    mpz_clear(before);
}

static void set_bounds(Ledger *ledger, json_t *report, const SourceList *sources) {
    unsigned imported = 0;
    for (size_t i = 0; i < sources->count; i++) {
        unsigned bits = ledger_imported_bits(ledger, sources->items[i].number);
        imported = GREATER(imported, bits);
    }
    mpz_t bound;
    mpz_init(bound);
    deepen(sources, true, false, bound);
    set_bound(ledger, report, "searched", bound);
    mpz_set_ui(bound, 0);
    if (imported) mpz_setbit(bound, imported);
    deepen(sources, false, true, bound);
    set_bound(ledger, report, "imported", bound);
    deepen(sources, true, true, bound);
    set_bound(ledger, report, "reached", bound);
    mpz_clear(bound);
}

// Adds a source's ranges to a list of the report. Those of another search are marked with its name.
static void add_ranges(Ledger *ledger, json_t *list, const Search *own, const Source *source,
                       const SpanList *stretches) {
    json_t *ranges = list_ranges(source->search, source->number.first, stretches);
    for (size_t i = 0; source->search != own && i < json_array_size(ranges); i++)
        row_set(ledger, json_array_get(ranges, i), "search", json_string(source->search->name));
    if (json_array_extend(list, ranges) != 0) query_fail_memory(ledger);
    json_decref(ranges);
}

static json_t *report_sources(Ledger *ledger, const Search *search, const SourceList *sources,
                              json_t *name) {
    json_t *report = json_pack("{s:o, s:s}", "number", name, "search", search->name);
    json_t *factors = json_array(), *searched = json_array(), *imported = json_array();
    set_bounds(ledger, report, sources);
    for (const Source *source = sources->items; source < sources->items + sources->count;
         source++) {
        ledger_factors_add(ledger, source->number, factors);
        add_ranges(ledger, searched, search, source, &source->searched);
        add_ranges(ledger, imported, search, source, &source->imported);
    }
    row_set(ledger, report, "factors", factors);
    row_set(ledger, report, "searched", searched);
    if (json_array_size(imported)) row_set(ledger, report, "imported", json_incref(imported));
    json_decref(imported);
    return report;
}

json_t *ledger_report_depth(Ledger *ledger, const Search *search, NumberRange number,
                            json_t *name) {
    SourceList sources = {0};
    add_source(ledger, &sources, search, number);
    json_t *report = report_sources(ledger, search, &sources, name);
    sources_clear(&sources);
    return report;
}

// A list is not loaded for this. The query has found the number in it.
static bool is_to_come(Ledger *ledger, const Search *search, int64_t id, bool is_list,
                       uint64_t index) {
    Span rows = search->coverage->rows(search, index);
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

static void add_jobs_to_come(Ledger *ledger, const Search *search, NumberRange number,
                             json_t **list) {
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
    while (json_array_size(*list) < LISTED_JOBS && query_step(ledger, rows))
        if (is_to_come(ledger, search, sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 3),
                       number.first))
            wire_append(list, row_object(ledger, rows));
}

json_t *ledger_report_number(Ledger *ledger, const char *typed) {
    NumberName name;
    Error error;
    if (!number_name_read(&name, ledger->searches, typed, &error))
        return number_name_clear(&name), ledger_fail(ledger, &error), NULL;
    SourceList sources = {0};
    json_t *to_come = json_array();
    for (size_t i = 0; i < ledger->searches.count; i++) {
        const Search *search = ledger->searches.items[i];
        NumberRange number;
        if (!search->coverage || !search->coverage->locate(search, name.text, &number)) continue;
        add_source(ledger, &sources, search, number);
        add_jobs_to_come(ledger, search, number, &to_come);
    }
    json_t *report = report_sources(ledger, name.search, &sources, json_string(name.text));
    sources_clear(&sources);
    row_set(ledger, report, "prime",
            json_boolean(SELECT_INTEGER(ledger,
                                        "SELECT 1 FROM findings WHERE list = '" LIST_PRIMES
                                        "' AND entry = json_quote(?)",
                                        TEXT(name.text))));
    row_set(ledger, report, "jobs_to_come", to_come);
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
