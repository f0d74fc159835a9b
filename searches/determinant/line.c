// Measures the work in a span of a determinant job, counted in 2 x 2 minors, and cuts spans into
// units. determinant.h says what the points of the line are.
#include "common/protocol/message.h"
#include "searches/determinant/determinant.h"

// A matrix of less than WHOLE_WORK is never split, since a result that holds a whole matrix is
// checked at once. A part of a larger matrix has at least LEAST_PRIMES, to keep several cores busy.
enum { WHOLE_WORK = 10000000, LEAST_PRIMES = 8, MOST_POINTS = RESULT_MAX_HITS };

// Starting on any residue costs as much as this many minors.
enum { SETUP_WORK = 500 };

uint64_t determinant_residue_work(const PackedMatrix *matrix) {
    uint64_t n = matrix->order;
    return (n - 1) * n * (2 * n - 1) / 6 + n * n * matrix->width + SETUP_WORK;
}

Point determinant_point_from(const DeterminantJob *job, Point at) {
    if (at.row >= job->matrices.count) return job->base.line.end;
    return at.column < job->matrices.items[at.row].primes ? at : (Point){at.row + 1, 0};
}

static uint64_t points_before(const DeterminantJob *job, Point at) {
    at = determinant_point_from(job, at);
    return job->matrices.items[at.row].points_before + (uint64_t)at.column;
}

static uint64_t work_before(const DeterminantJob *job, Point at) {
    at = determinant_point_from(job, at);
    const Matrix *matrix = &job->matrices.items[at.row];
    return matrix->work_before + (uint64_t)at.column * determinant_residue_work(&matrix->packed);
}

uint64_t determinant_points(const DeterminantJob *job, Span span) {
    return span_is_empty(span) ? 0 : points_before(job, span.end) - points_before(job, span.begin);
}

double determinant_work(const Job *job, Span span) {
    const DeterminantJob *self = determinant_of(job);
    if (span_is_empty(span)) return 0;
    return (double)(work_before(self, span.end) - work_before(self, span.begin));
}

static bool fits(const Job *job, Span span, double work) {
    return determinant_work(job, span) <= work &&
           determinant_points(determinant_of(job), span) <= MOST_POINTS;
}

// A unit is as many whole matrices as fit, or else some of the first matrix's primes.
Point determinant_cut(const Job *job, Span within, double work) {
    const DeterminantJob *self = determinant_of(job);
    Point begin = determinant_point_from(self, within.begin), end = {begin.row + 1, 0};
    if (!point_before(begin, within.end)) return within.end;
    if (fits(job, (Span){begin, end}, GREATER(work, WHOLE_WORK))) {
        while (end.row < within.end.row && fits(job, (Span){begin, {end.row + 1, 0}}, work))
            end.row++;
    } else {
        double primes =
            work / (double)determinant_residue_work(&self->matrices.items[begin.row].packed);
        begin.column += (unsigned)LESSER(GREATER(primes, LEAST_PRIMES), MOST_POINTS);
        end = determinant_point_from(self, begin);
    }
    return point_lesser(end, within.end);
}
