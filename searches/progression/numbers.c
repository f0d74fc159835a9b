// What the ledger knows about a family's numbers. A number's index is its exponent, and its
// stretches are ranges of k in the row of that exponent.
#include <inttypes.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "searches/progression/progression.h"

static bool locate(const Search *search, const char *name, NumberRange *number) {
    mpz_t p;
    mpz_init(p);
    Error ignored;
    bool ok = progression_read_name(search->family, name, p, &ignored) &&
              mpz_cmp_ui(p, UINT64_MAX) < 0 && prime_test_mpz(p);
    *number = (NumberRange){series_id(search->name), mpz_get_ui(p), mpz_get_ui(p)};
    mpz_clear(p);
    return ok;
}

static NumberRange range(const Job *job) {
    return (NumberRange){series_id(job->search->name), job->line.begin.row, job->line.end.row - 1};
}

static size_t list(const Job *job, uint64_t first, uint64_t *indices, size_t most) {
    RowWalk walk = rows_begin(job, (Span){{first, 0}, job->line.end});
    size_t count = 0;
    while (count < most && exponents_next(&walk, &indices[count])) count++;
    rows_clear(&walk);
    return count;
}

static json_t *name(const Job *job, uint64_t p) {
    return json_sprintf("%c%" PRIu64, family_of(job)->prefix, p);
}

static uint64_t index_of(const Job *job, const Finding *divisor) {
    (void)job;
    return divisor->at.row;
}

static Span rows_of(const Search *search, uint64_t p) {
    (void)search;
    return span_of_row(p);
}

// Past a small number's last possible divisor there is nothing to find, so a scan that goes that
// far has searched all that it was asked for.
static bool stretches(const Job *job, Span span, uint64_t p, SpanList *found) {
    if (!progression_has_prime(progression_of(job), p)) return true;
    Row asked = progression_asked_row(progression_of(job), p);
    Span stretch = span_overlap(span, (Span){{p, asked.k_begin}, {p, asked.k_end}});
    return span_is_empty(stretch) || LIST_PUSH(found, stretch);
}

// The bound lies between the candidate at `at` and the one before. It is a power of two if it can
// be, so that a range of bit levels reads as it was typed.
static void bound(const Search *search, uint64_t p, Point at, mpz_t value) {
    const Family *family = search->family;
    mpz_set_ui(value, 0);
    if (at.column <= 1) return;
    unsigned level = u128_bits(family_candidate(family, p, at.column - 1));
    number_to_mpz(value, at.column);
    mpz_mul_ui(value, value, p);
    mpz_mul_2exp(value, value, 1);
    (family_is_below(family, at.column) ? mpz_sub_ui : mpz_add_ui)(value, value, 1);
    if (mpz_sizeinbase(value, 2) > level) mpz_ui_pow_ui(value, 2, level);
}

static void deepen(const Search *search, uint64_t p, const SpanList *searched, mpz_t below) {
    mpz_t last;
    mpz_init_set(last, below);
    if (mpz_sgn(last)) mpz_sub_ui(last, last, 1);
    Point next = {p, progression_k_past(search->family, p, last)};
    mpz_clear(last);
    for (size_t i = 0; i < searched->count; i++)
        if (span_holds(searched->items[i], next)) bound(search, p, searched->items[i].end, below);
}

const SearchCoverage PROGRESSION_COVERAGE = {locate,    range, list,   name, index_of, rows_of,
                                             stretches, bound, deepen, NULL, NULL};

// Returns the level that a row has reached, and adds the row's work that is ahead. `*next` is the
// first pending span that may reach into the row.
static unsigned level_of_row(const ProgressionJob *job, Row row, const PendingList *pending,
                             size_t *next, LevelCounts *counts) {
    const Span whole = {{row.p, row.k_begin}, {row.p, row.k_end}};
    while (*next < pending->count && !point_before(whole.begin, pending->items[*next].span.end))
        ++*next;
    unsigned level = (unsigned)GREATER(job->to, progression_first_level(job, row.p));
    for (size_t i = *next; i < pending->count; i++) {
        PendingSpan unit = pending->items[i];
        Span part = span_overlap(whole, unit.span);
        if (span_is_empty(part)) break;
        u128 k = GREATER(part.begin.column, unit.level ? k_at_level(row.p, unit.level) : 0);
        k = LESSER(k, part.end.column);
        counts->work_ahead += (double)(k - part.begin.column);
        if (k < part.end.column) level = LESSER(level, level_at_k(row.p, k));
    }
    return level;
}

void progression_count_levels(const Job *job, Span rows, const PendingList *pending,
                              const SpanList *tails, LevelCounts *counts) {
    const ProgressionJob *self = progression_of(job);
    RowWalk walk = rows_begin(job, rows);
    size_t next = 0, tail = 0;
    for (uint64_t p; exponents_next(&walk, &p);) {
        unsigned level = level_of_row(self, progression_whole_row(self, p), pending, &next, counts);
        while (tail < tails->count && tails->items[tail].begin.row < p) tail++;
        bool has_ended = tail < tails->count && tails->items[tail].begin.row == p;
        counts->numbers[has_ended ? LEVEL_LEFT : level]++;
    }
    rows_clear(&walk);
}
