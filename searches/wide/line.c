// Walks the rows of a job over wide candidates, measures the work in a span of them, and cuts spans
// into units. Work is counted in values of k, whether or not they are candidates.
#include <math.h>

#include "common/math/number.h"
#include "searches/wide/wide.h"

void wide_multiplier(const WideFamily *family, uint64_t row, mpz_t m) {
    mpz_set_ui(m, 0);
    mpz_setbit(m, row + family->extra_bits);
    mpz_sub_ui(m, m, family->less);
}

void wide_candidate(const WideFamily *family, Point at, mpz_t q) {
    mpz_t k;
    mpz_init(k);
    number_to_mpz(k, at.column);
    wide_multiplier(family, at.row, q);
    mpz_mul(q, q, k);
    mpz_add_ui(q, q, 1);
    mpz_clear(k);
}

u128 wide_k_at_bound(const WideFamily *family, uint64_t row, const mpz_t bound) {
    mpz_t m, k;
    mpz_inits(m, k, NULL);
    wide_multiplier(family, row, m);
    mpz_sub_ui(k, bound, 1);
    mpz_cdiv_q(k, k, m);
    u128 first = mpz_sgn(k) <= 0                          ? 1
                 : mpz_sizeinbase(k, 2) > WIDE_K_BITS + 1 ? (u128)2 << WIDE_K_BITS
                                                          : number_from_mpz(k);
    mpz_clears(m, k, NULL);
    return first;
}

u128 wide_k_at_level(const WideFamily *family, uint64_t row, unsigned bits) {
    mpz_t bound;
    mpz_init(bound);
    mpz_setbit(bound, bits);
    u128 k = wide_k_at_bound(family, row, bound);
    mpz_clear(bound);
    return k;
}

Row wide_row(const Job *base, uint64_t row) {
    const WideJob *job = wide_of(base);
    if (row >= WIDE_ROWS || !job->rows[row].is_asked) return (Row){row, 0, 0};
    u128 from = job->by_bits ? wide_k_at_level(job->family, row, (unsigned)job->from) : job->from;
    u128 to = job->by_bits ? wide_k_at_level(job->family, row, (unsigned)job->to) : job->to;
    if (job->family->k_end) to = LESSER(to, job->family->k_end(row));
    from = GREATER(from, job->rows[row].depth);
    return (Row){row, LESSER(from, to), to};
}

bool wide_next_row(const Job *job, Span *rest, Row *row) {
    while (!span_is_empty(*rest) && rest->begin.row < job->line.end.row) {
        const Row whole = wide_row(job, rest->begin.row);
        const Span part =
            span_overlap(*rest, (Span){{whole.p, whole.k_begin}, {whole.p, whole.k_end}});
        rest->begin = span_of_row(whole.p).end;
        if (span_is_empty(part)) continue;
        *row = (Row){whole.p, part.begin.column, part.end.column};
        return true;
    }
    return false;
}

double wide_work(const Job *job, Span span) {
    u128 total = 0;
    for (Row row; wide_next_row(job, &span, &row);) total += row.k_end - row.k_begin;
    return fmax((double)total, 1);
}

// A unit that is a little too large is better than a tiny one after it. No last piece is left that
// has no candidates.
Point wide_cut(const Job *job, Span within, double work) {
    Span rest = within;
    double left = fmax(work, 1);
    for (Row row; wide_next_row(job, &rest, &row);) {
        const double size = (double)(row.k_end - row.k_begin);
        if (left < 1) return span_of_row(row.p).begin;
        if (size > 1.25 * left) return (Point){row.p, row.k_begin + (u128)left};
        left -= size;
    }
    return within.end;
}
