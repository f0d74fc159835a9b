// Measures the work in a span of a trimod job, which is its number of primes, and cuts spans into
// units whose factors fit one result. trimod.h says what the points of the line are.
#include <math.h>

#include "common/math/primes.h"
#include "common/protocol/message.h"
#include "searches/trimod/trimod.h"

enum {
    // A unit is cut so that it can be expected to hold at most this many factors.
    UNIT_FACTORS = RESULT_MAX_HITS * 2 / 5,
    // Where a prime divides this many of the window's numbers, an average is too rough, and the
    // factors are counted prime by prime.
    MANY_FACTORS = 64,
};

// Up to COUNTED_FAST, the coordinator counts any unit's primes in seconds. Above that it must sieve
// them, so a unit is no longer than it can sieve in that time.
static const uint64_t COUNTED_FAST = 11000000000000000, LONGEST_SIEVED = (uint64_t)1 << 32;

static Range clip(const TrimodJob *job, u128 begin, u128 end) {
    begin = LESSER(GREATER(begin, job->primes.begin), job->primes.end);
    return (Range){(uint64_t)begin, (uint64_t)LESSER(GREATER(end, begin), job->primes.end)};
}

static u128 row_after(Point at) {
    return (u128)at.row + (at.column > 0);
}

Range trimod_counted(const TrimodJob *job, Span span) {
    return clip(job, row_after(span.begin), row_after(span.end));
}

Range trimod_touched(const TrimodJob *job, Span span) {
    return clip(job, span.begin.row, row_after(span.end));
}

static double prime_density(double x) {
    return 1 / log(fmax(x, 3));
}

static double factor_density(double x) {
    return prime_density(x) / fmax(x, 3);
}

// Integrates from x over `length` by Simpson's rule, in steps over which x at most doubles.
static double integrate(double (*density)(double), double x, double length) {
    double sum = 0;
    while (length > 0) {
        double step = fmin(length, fmax(x, 2));
        sum += step * (density(x) + 4 * density(x + step / 2) + density(x + step)) / 6;
        x += step, length -= step;
    }
    return sum;
}

static double share_of_row(const TrimodJob *job, Point at) {
    return fmin((double)at.column / ((double)job->width + 1), 1);
}

// Estimates the number of primes by the prime number theorem. Part of a row counts as part of a
// number.
double trimod_work(const Job *job, Span span) {
    const TrimodJob *self = trimod_of(job);
    double length = (double)(span.end.row - span.begin.row) +
                    (share_of_row(self, span.end) - share_of_row(self, span.begin));
    return integrate(prime_density, (double)span.begin.row + share_of_row(self, span.begin),
                     length);
}

double trimod_factors_per_offset(const TrimodJob *job) {
    uint64_t exact = LESSER(job->primes.end - job->primes.begin, 1000), n = job->primes.begin;
    double sum = 0;
    for (; n < job->primes.begin + exact; n++)
        if (prime_test(n)) sum += 1 / (double)n;
    return sum + integrate(factor_density, (double)n, (double)(job->primes.end - n));
}

// Returns the length of the longest range from `x`, of 1 to `most` numbers, whose integral is
// within `limit`.
static uint64_t longest(double (*density)(double), uint64_t x, uint64_t most, double limit) {
    uint64_t low = 1, high = most;
    while (low < high) {
        uint64_t middle = high - (high - low) / 2;
        if (integrate(density, (double)x, (double)middle) <= limit)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

// Goes from prime to prime, and cuts inside the row at which the factors pass UNIT_FACTORS.
static Point cut_by_primes(const TrimodJob *job, Point at, uint64_t end) {
    for (uint64_t room = UNIT_FACTORS; at.row < end; at = (Point){at.row + 1, 0}) {
        if (at.column > job->width || !prime_test(at.row)) continue;
        uint64_t factors = (job->width - (uint64_t)at.column) / at.row + 1;
        if (factors > room) return (Point){at.row, at.column + (u128)room * at.row};
        room -= factors;
    }
    return at;
}

Point trimod_cut(const Job *job, Span within, double work) {
    const TrimodJob *self = trimod_of(job);
    Range rows = trimod_touched(self, within);
    if (rows.begin == rows.end) return within.end;
    uint64_t length = longest(prime_density, rows.begin, rows.end - rows.begin, work);
    uint64_t fast = COUNTED_FAST - LESSER(rows.begin, COUNTED_FAST);
    length = LESSER(length, GREATER(fast, LONGEST_SIEVED));
    if (self->width / MANY_FACTORS > rows.begin)
        return point_lesser(within.end, cut_by_primes(self, within.begin, rows.begin + length));
    length = longest(factor_density, rows.begin, length, UNIT_FACTORS / (double)self->width);
    return point_lesser(within.end, (Point){rows.begin + length, 0});
}

bool trimod_can_be_proper(const TrimodJob *job, Point at) {
    __int128 number = (__int128)job->value + job->offset + (__int128)at.column - 1;
    return GREATER(number, -number) > at.row;
}

bool trimod_add_divisors(const TrimodJob *job, uint64_t p, uint64_t residue, Span span, size_t most,
                         HitList *hits, Error *error) {
    Point at = {p, 1 + (u128)(residue ? p - residue : 0)};
    if (p == span.begin.row && at.column < span.begin.column)
        at.column += (span.begin.column - at.column + p - 1) / p * p;
    for (; at.column <= job->width && span_holds(span, at) && hits->count < most; at.column += p)
        if (trimod_can_be_proper(job, at) && !hits_add(hits, (Hit){at, residue}, error))
            return false;
    return true;
}
