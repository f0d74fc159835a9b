// What the ledger knows about a tower's neighbours, and how their jobs share work. A number's index
// is its offset plus 2^63, and its stretches are ranges of primes, as the columns of row 0.
//
// One scan serves a whole window, so a job takes over only the results of windows that hold its
// own.
#include <inttypes.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "searches/trimod/trimod.h"

static uint64_t index_of_offset(int64_t offset) {
    return (uint64_t)offset ^ (uint64_t)1 << 63;
}

// Towers that are spelt differently, as 10^^3 and 10^10^10 are, have the same entries.
static int64_t series_of(const Tower *tower) {
    char text[TOWER_MAX_HEIGHT * sizeof "^18446744073709551615"], *end = text;
    for (size_t i = 0; i < tower->height; i++) {
        *end++ = '^';
        end = number_write(end, tower->entries[i]);
    }
    *end = '\0';
    return series_id(text);
}

static bool locate(const Search *search, const char *name, NumberRange *number) {
    (void)search;
    Tower tower;
    mpz_t offset;
    mpz_init(offset);
    Error ignored;
    bool ok = trimod_read_name(name, &tower, offset, &ignored) && mpz_fits_slong_p(offset);
    uint64_t index = index_of_offset(mpz_get_si(offset));
    if (ok) *number = (NumberRange){series_of(&tower), index, index};
    mpz_clear(offset);
    return ok;
}

static uint64_t first_index(const Job *job) {
    return index_of_offset(trimod_of(job)->offset);
}

static uint64_t last_index(const Job *job) {
    return first_index(job) + (trimod_of(job)->width - 1);
}

static NumberRange range(const Job *job) {
    return (NumberRange){series_of(&trimod_of(job)->tower), first_index(job), last_index(job)};
}

static size_t list(const Job *job, uint64_t first, uint64_t *indices, size_t most) {
    size_t count = 0;
    for (u128 index = GREATER(first, first_index(job)); count < most && index <= last_index(job);)
        indices[count++] = (uint64_t)index++;
    return count;
}

static json_t *name(const Job *job, uint64_t index) {
    return json_sprintf("%s%+" PRId64, trimod_of(job)->tower.text,
                        (int64_t)index_of_offset((int64_t)index));
}

static uint64_t index_of(const Job *job, const Finding *divisor) {
    return first_index(job) + (uint64_t)(divisor->at.column - 1);
}

static Span rows(const Search *search, uint64_t index) {
    (void)search, (void)index;
    return (Span){{0, 0}, {UINT64_MAX, 1}};
}

static bool stretches(const Job *job, Span span, uint64_t index, SpanList *found) {
    if (index < first_index(job) || index > last_index(job)) return true;
    const Range primes = trimod_of(job)->primes;
    u128 column = (u128)(index - first_index(job)) + 1;
    u128 begin = (u128)span.begin.row + (span.begin.column > column),
         end = (u128)span.end.row + (span.end.column > column);
    Span stretch = {{0, GREATER(begin, primes.begin)}, {0, LESSER(end, primes.end)}};
    return span_is_empty(stretch) || LIST_PUSH(found, stretch);
}

static void bound(const Search *search, uint64_t index, Point at, mpz_t value) {
    (void)search, (void)index;
    number_to_mpz(value, at.column);
}

// No prime is below 2, so a range that begins there leaves none out.
static void deepen(const Search *search, uint64_t index, const SpanList *searched, mpz_t below) {
    for (size_t i = 0; i < searched->count; i++)
        if (span_holds(searched->items[i], (Point){0, GREATER(number_from_mpz(below), 2)}))
            bound(search, index, searched->items[i].end, below);
}

const SearchCoverage TRIMOD_COVERAGE = {locate,    range, list,   name, index_of, rows,
                                        stretches, bound, deepen, NULL, NULL};

static bool serves(const Job *scan, const Job *job) {
    Range primes = trimod_of(scan)->primes;
    return primes.begin < primes.end && first_index(scan) <= first_index(job) &&
           last_index(job) <= last_index(scan);
}

// A column before the other window goes to its first, and one after it to the next row.
static Point convert(const Job *from, const Job *to, Point at) {
    if (!at.column) return at;
    u128 index = first_index(from) + (at.column - 1);
    if (index > last_index(to)) return (Point){at.row + 1, 0};
    return (Point){at.row, GREATER(index, first_index(to)) - first_index(to) + 1};
}

// A covered span is one donor's, so that the donor's canary serves unless the span is cut short.
static bool plan_front(const Job *job, const PlanRequest *request, Plan *plan, Error *error) {
    (void)job, (void)error;
    const Point begin = request->unit.begin;
    *plan = (Plan){.kind = request->work > 0 ? PLAN_WHOLE : PLAN_NOTHING, .span = request->window};
    Donor *best = NULL, *donors = request->donors->items;
    for (Donor *donor = donors; donor < donors + request->donors->count; donor++)
        if (point_before(begin, donor->span.begin))
            plan->span.end = point_lesser(plan->span.end, donor->span.begin);
        else if (point_before(best ? best->span.end : begin, donor->span.end))
            best = donor;
    if (!best) return true;
    best->is_used = true;
    Span span = span_overlap(request->unit, best->span);
    *plan = (Plan){.kind = PLAN_COVERED,
                   .span = span,
                   .reused_share = 1,
                   .has_canary = point_equal(span.begin, best->span.begin) &&
                                 point_equal(span.end, best->span.end),
                   .canary = best->canary};
    return true;
}

// The hit was recomputed when its result was accepted.
static bool adopt(const Job *job, const Job *scan, Hit hit, FindingList *findings, Error *error) {
    u128 index = first_index(scan) + (hit.at.column - 1);
    return !hit.at.column || index < first_index(job) || index > last_index(job) ||
           trimod_add_factor(trimod_of(job), convert(scan, job, hit.at), findings, error);
}

const SearchReuse TRIMOD_REUSE = {
    .plan = plan_front, .adopt = adopt, .serves = serves, .convert = convert};
