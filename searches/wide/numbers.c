// What the ledger knows about the numbers of a search over wide candidates. A number's stretches
// are ranges of k, in each row whose candidates can divide it. One row serves many Fermat numbers.
#include "common/base/list.h"
#include "common/math/number.h"
#include "searches/wide/wide.h"

static bool locate(const Search *search, const char *name, NumberRange *number) {
    uint64_t index = 0;
    bool ok = search->wide_family->read_name(name, &index) && search->wide_family->is_number(index);
    *number = (NumberRange){series_id(search->name), index, index};
    return ok;
}

static NumberRange range(const Job *job) {
    const WideFamily *family = wide_of(job)->family;
    return (NumberRange){series_id(job->search->name), family->first_number(job->line.begin.row),
                         family->last_number(job->line.end.row - 1)};
}

static size_t list(const Job *job, uint64_t first, uint64_t *indices, size_t most) {
    const WideFamily *family = wide_of(job)->family;
    size_t count = 0;
    for (uint64_t row = 0; row < WIDE_ROWS; row++) {
        if (!wide_of(job)->rows[row].is_asked) continue;
        first = GREATER(first, family->first_number(row));
        while (count < most && first <= family->last_number(row)) indices[count++] = first++;
    }
    return count;
}

static json_t *name(const Job *job, uint64_t index) {
    return json_string(wide_of(job)->family->name(index).text);
}

static uint64_t index_of(const Job *job, const Finding *divisor) {
    const char *number = json_string_value(json_object_get(divisor->entry, "number"));
    uint64_t index = 0;
    return number && wide_of(job)->family->read_name(number, &index) ? index : 0;
}

static Span rows_of(const Search *search, uint64_t index) {
    return search->wide_family->rows(index);
}

static bool stretches(const Job *job, Span span, uint64_t index, SpanList *found) {
    span = span_overlap(span, rows_of(job->search, index));
    for (Row row; wide_next_row(job, &span, &row);)
        if (!LIST_PUSH(found, ((Span){{row.p, row.k_begin}, {row.p, row.k_end}}))) return false;
    return true;
}

// The bound lies between the candidate at `at` and the one before. It is a power of two if it can
// be, so that a range of bit levels reads as it was typed.
static void bound(const Search *search, uint64_t index, Point at, mpz_t value) {
    (void)index;
    const WideFamily *family = search->wide_family;
    wide_candidate(family, at, value);
    const unsigned level = (unsigned)mpz_sizeinbase(value, 2) - 1;
    if (wide_k_at_level(family, at.row, level) == at.column) mpz_ui_pow_ui(value, 2, level);
}

// Returns the first k from a point on that a row's stretches leave untried. A gap between two of
// them may hold no candidate.
static u128 first_untried(const WideFamily *family, Point from, const SpanList *searched) {
    for (const Span *stretch = searched->items; stretch < searched->items + searched->count;
         stretch++)
        if (span_holds(*stretch, from) ||
            span_holds(*stretch, (Point){from.row, from.column | family->has_only_odd_k}))
            from = stretch->end;
    return from.column;
}

// The least untried candidate of any row sets the bound, if some candidate below that was tried. No
// row goes past 2^288.
static void deepen(const Search *search, uint64_t index, const SpanList *searched, mpz_t below) {
    const WideFamily *family = search->wide_family;
    const Span rows = rows_of(search, index);
    mpz_t least_untried, least_tried, value;
    mpz_inits(least_untried, least_tried, value, NULL);
    mpz_setbit(least_untried, WIDE_BITS), mpz_setbit(least_tried, WIDE_BITS);
    for (uint64_t row = rows.begin.row; row < rows.end.row; row++) {
        const Point first = {row, wide_k_at_bound(family, row, below) | family->has_only_odd_k};
        const Point untried = {row, first_untried(family, first, searched)};
        bound(search, index, untried, value);
        if (mpz_cmp(value, least_untried) < 0) mpz_set(least_untried, value);
        wide_candidate(family, first, value);
        if (untried.column > first.column && mpz_cmp(value, least_tried) < 0)
            mpz_set(least_tried, value);
    }
    if (mpz_cmp(least_tried, least_untried) < 0) mpz_set(below, least_untried);
    mpz_clears(least_untried, least_tried, value, NULL);
}

static json_t *label(const Search *search, Span stretch) {
    return json_pack("{s:s, s:I, s:s, s:s}", "row_name", search->wide_family->row_name, "row",
                     (json_int_t)stretch.begin.row, "k_from",
                     number_text(stretch.begin.column).text, "k_below",
                     number_text(stretch.end.column).text);
}

static bool imported_stretches(const Job *job, uint64_t index, SpanList *found) {
    const Span rows = rows_of(job->search, index);
    for (uint64_t row = rows.begin.row; row < rows.end.row; row++) {
        const Span stretch = {{row, 1}, {row, wide_of(job)->rows[row].depth}};
        if (!span_is_empty(stretch) && !LIST_PUSH(found, stretch)) return false;
    }
    return true;
}

static const char *imported_factor(const Job *job, size_t i, uint64_t *index) {
    const char *text = json_string_value(json_array_get(json_object_get(job->spec, "factors"), i));
    mpz_t factor;
    mpz_init(factor);
    Error ignored;
    bool ok = text && wide_read_factor(wide_of(job)->family, text, factor, index, &ignored);
    mpz_clear(factor);
    return ok ? text : NULL;
}

static const SearchImports IMPORTS = {imported_stretches, imported_factor};

const SearchCoverage WIDE_COVERAGE = {locate,    range, list,   name,  index_of, rows_of,
                                      stretches, bound, deepen, label, &IMPORTS};
