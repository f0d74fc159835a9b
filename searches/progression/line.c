// Walks the rows of a job over q = 2kp +- 1, measures the work in a span of them, and cuts spans
// into units. Work is counted in values of k, plus a fixed cost for each exponent.
#include <math.h>

#include "common/math/number.h"
#include "searches/progression/job.h"

u128 progression_k_past(const Family *family, uint64_t p, mpz_t bound) {
    mpz_add_ui(bound, bound, 1);
    unsigned long rest = mpz_fdiv_q_ui(bound, bound, 2 * p);
    if (mpz_sizeinbase(bound, 2) > 127) return u128_ones(128);
    // The bound that was given equals 2kp - 1 + rest.
    u128 k = number_from_mpz(bound);
    bool is_past = rest < 2 && k && !family_is_below(family, k);
    return k + !is_past;
}

// Returns the k from which no candidate can be a proper divisor, since a proper divisor leaves a
// cofactor no smaller than the least candidate.
static u128 k_limit(const Family *family, uint64_t p) {
    if (p > family->largest_small) return u128_ones(128);
    mpz_t bound;
    mpz_init(bound);
    family->number(family, bound, p);
    mpz_fdiv_q_ui(bound, bound, (unsigned long)family_candidate(family, p, 1));
    u128 limit = progression_k_past(family, p, bound);
    mpz_clear(bound);
    return limit;
}

// Returns the first of the job's ranges of exponents that ends at p or later.
static size_t find_item(const ProgressionJob *job, uint64_t p) {
    size_t low = 0, high = job->exponents.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (job->exponents.items[middle].last < p)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool progression_has_prime(const ProgressionJob *job, uint64_t p) {
    size_t item = find_item(job, p);
    return item < job->exponents.count && job->exponents.items[item].first <= p;
}

u128 progression_first_level(const ProgressionJob *job, uint64_t p) {
    return job->listed.count ? GREATER(job->from, job->listed.items[find_item(job, p)].bits)
                             : job->from;
}

Row progression_asked_row(const ProgressionJob *job, uint64_t p) {
    if (!job->by_bits) return (Row){p, job->from, job->to};
    u128 from = progression_first_level(job, p);
    return (Row){p, k_at_level(p, LESSER(from, job->to)), k_at_level(p, job->to)};
}

Row progression_whole_row(const ProgressionJob *job, uint64_t p) {
    Row row = progression_asked_row(job, p);
    u128 limit = k_limit(job->family, p);
    return (Row){p, row.k_begin, GREATER(row.k_begin, LESSER(row.k_end, limit))};
}

bool progression_row(const Job *job, uint64_t p, Row *row) {
    const ProgressionJob *self = progression_of(job);
    size_t item = find_item(self, p);
    if (item == self->exponents.count) return false;
    // This runs for every hit of a result, so it does not test `first`, which is known to be prime.
    uint64_t first = self->exponents.items[item].first;
    if (p < first || (p > first && !prime_test(p))) return false;
    *row = progression_whole_row(self, p);
    return true;
}

// Past this exponent, even 2p + 1 is beyond the job's range.
static uint64_t largest_with_candidates(const ProgressionJob *job) {
    return (uint64_t)(job->by_bits ? LESSER(u128_ones((unsigned)job->to - 1), UINT64_MAX)
                                   : UINT64_MAX);
}

// Returns the part of the walk's current range of exponents that is still ahead and inside the
// span. That part may be empty.
static Exponents ahead(const RowWalk *walk) {
    Exponents item = walk->job->exponents.items[walk->item];
    Point end = walk->span.end;
    uint64_t last = LESSER(item.last, end.column || !end.row ? end.row : end.row - 1);
    return (Exponents){GREATER(item.first, walk->next), last};
}

static bool has_items(const RowWalk *walk) {
    return walk->item < walk->job->exponents.count &&
           walk->job->exponents.items[walk->item].first <= walk->span.end.row;
}

RowWalk rows_begin(const Job *job, Span span) {
    const ProgressionJob *self = progression_of(job);
    return (RowWalk){self, span, find_item(self, span.begin.row), span.begin.row, {0}, false};
}

bool exponents_next(RowWalk *walk, uint64_t *p) {
    for (const ProgressionJob *job = walk->job; has_items(walk); walk->item++) {
        Exponents left = ahead(walk);
        bool is_first = left.first == job->exponents.items[walk->item].first;
        *p = is_first && left.first <= left.last
                 ? left.first
                 : prime_walk_next(&walk->primes, left.first, left.last);
        if (!*p) continue;
        walk->next = *p + 1;
        walk->is_next = job->listed.count ? job->listed.items[walk->item].is_next : !is_first;
        return true;
    }
    return false;
}

bool rows_next(RowWalk *walk, Row *row) {
    uint64_t p;
    for (bool has_skipped = false;
         exponents_next(walk, &p) && p <= largest_with_candidates(walk->job); has_skipped = true) {
        walk->is_next &= !has_skipped;
        *row = progression_whole_row(walk->job, p);
        if (p == walk->span.begin.row)
            row->k_begin = GREATER(row->k_begin, walk->span.begin.column);
        if (p == walk->span.end.row) row->k_end = LESSER(row->k_end, walk->span.end.column);
        if (row->k_begin < row->k_end) return true;
    }
    return false;
}

void rows_clear(RowWalk *walk) {
    prime_walk_clear(&walk->primes);
}

// Estimates the work of a range of exponents by the prime number theorem, with the midpoint rule in
// log p.
static double estimate_work(const ProgressionJob *job, Exponents range) {
    const int slices = 64;
    range.last = LESSER(range.last, largest_with_candidates(job));
    if (range.first > range.last) return 0;
    if (range.first == range.last) {
        Row row = progression_whole_row(job, range.first);
        return row.k_begin < row.k_end ? row_work(row) : 0;
    }
    double first = (double)range.first, total = 0;
    double width = log1p((double)(range.last - range.first) / first) / slices;
    for (int i = 0; i < slices; i++) {
        double p = first * exp((i + 0.5) * width);
        uint64_t nearest = p < (double)range.last ? (uint64_t)p : range.last;
        total += row_work(progression_whole_row(job, nearest)) * p * width / log(p);
    }
    return total;
}

// The result is exact for any span that progression_cut returns. For a longer span it is an
// estimate, so that adding a job of 10^8 exponents does not have to list them.
double progression_work(const Job *job, Span span) {
    RowWalk walk = rows_begin(job, span);
    Row row;
    double total = 0;
    for (int rows = 0; rows <= MAX_ROWS_PER_CUT && rows_next(&walk, &row); rows++) {
        // Only the span with a row's first candidate has the row's fixed cost. Otherwise a worker
        // could earn that cost again and again with tiny units.
        bool has_start = rows || row.k_begin == progression_whole_row(walk.job, row.p).k_begin;
        total += has_start ? row_work(row) : (double)(row.k_end - row.k_begin);
    }
    for (; has_items(&walk); walk.item++) total += estimate_work(walk.job, ahead(&walk));
    rows_clear(&walk);
    return fmax(total, 1);
}

// Ends the unit before, inside or after the row, or returns false to take the whole row and go on.
// `left` is the part of the unit's work that the rows before have not used.
static bool cut_row(const ProgressionJob *job, Row row, double work, double left, Point *end) {
    double size = (double)(row.k_end - row.k_begin);
    // Factors are spread evenly in log k. So if the first factor ends the row, a long row gets
    // units of its own that start small and grow fourfold, and little is searched in vain.
    bool starts_small = job->base.stops_at_factor && size > work / 64;
    if (starts_small && left < work) {
        *end = span_of_row(row.p).begin;
        return true;
    }
    if (starts_small) left = fmin(work, fmax(work / 64, 3 * (double)row.k_begin));
    // A unit that is a little too large is better than a tiny one after it.
    if (size > 1 && size > 1.25 * left) {
        *end = (Point){row.p, row.k_begin + (u128)fmax(left, 1)};
        return true;
    }
    *end = span_of_row(row.p).end;
    return starts_small || row_work(row) >= left;
}

Point progression_cut(const Job *job, Span within, double work) {
    RowWalk walk = rows_begin(job, within);
    Row row;
    Point end = within.end;
    bool cut = false;
    double left = work;
    for (int rows = 1; !cut && rows_next(&walk, &row); rows++) {
        cut = cut_row(walk.job, row, work, left, &end) || rows == MAX_ROWS_PER_CUT;
        left -= row_work(row);
    }
    // Never leave a last piece with no candidates.
    bool more = cut && (end.row == row.p || rows_next(&walk, &row));
    rows_clear(&walk);
    return more ? end : within.end;
}
