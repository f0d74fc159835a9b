// The coordinator's checks of a determinant result. It joins each matrix's residues into the
// determinant, and requires the spare prime to agree. For a few matrices picked at random, it also
// compares the determinant with its own elimination modulo a secret prime. No code here comes from
// the kernels.
#include <stdlib.h>

#include "common/math/primes.h"
#include "searches/determinant/determinant.h"

// SPOT_CHECKS of a result's matrices are checked, or all of them if that is under about a
// millisecond's work. Fewer are checked if they would take over about a second.
enum { SPOT_CHECKS = 16, ALWAYS_CHECKED_WORK = 500000, MOST_CHECKING_WORK = 2000000000 };

static bool canary(const Job *job, Span span, u128 *total, Error *error) {
    (void)error;
    *total = determinant_points(determinant_of(job), span);
    return true;
}

static bool recompute(const Job *job, Hit hit, Error *error) {
    const DeterminantJob *self = determinant_of(job);
    uint64_t residue;
    if (!determinant_points(self, (Span){hit.at, point_next(hit.at)}))
        return FAIL(error, ERROR_INPUT, "there is no residue at %s", point_text(hit.at).text);
    return determinant_eliminate(&self->matrices.items[hit.at.row].packed,
                                 self->primes[hit.at.column].value, &residue, error) &&
           (residue == hit.value || FAIL(error, ERROR_INPUT, "the residue at %s does not recompute",
                                         point_text(hit.at).text));
}

static bool has_every_residue(const DeterminantJob *job, const Claim *claim, Error *error) {
    Point at = claim->span.begin;
    for (const Hit *hit = claim->hits->items; hit < claim->hits->items + claim->hits->count;
         hit++) {
        if (!span_holds(claim->span, at) || !span_holds(job->base.line, at) ||
            !point_equal(hit->at, at) || hit->value >= job->primes[at.column].value)
            return FAIL(error, ERROR_INPUT, "the hit at %s is not the next residue",
                        point_text(hit->at).text);
        at = determinant_point_from(job, point_next(at));
    }
    return point_equal(at, claim->span.end) ||
           FAIL(error, ERROR_INPUT, "the residues do not end where the result does");
}

// Joins the residues by the Chinese remainder theorem, in Garner's steps. The result is the
// solution nearest to 0.
static void join(mpz_t value, mpz_t modulus, const Prime *primes, const Hit *hits, size_t count) {
    mpz_set_ui(value, 0);
    mpz_set_ui(modulus, 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t p = primes[i].value, gap = hits[i].value + p - mpz_fdiv_ui(value, p);
        mpz_addmul_ui(value, modulus, (uint64_t)((u128)gap * primes[i].inverse % p));
        mpz_mul_ui(modulus, modulus, p);
    }
    mpz_sub(modulus, value, modulus);
    if (mpz_cmpabs(modulus, value) < 0) mpz_swap(value, modulus);
}

// Draws the secret prime. A false value differs from the true one by a number that at most 20,000
// of the 10^15 primes of this length divide.
static uint64_t draw_prime(Random *random) {
    const uint64_t least = (uint64_t)1 << (ELIMINATION_BITS - 1);
    uint64_t prime;
    do prime = least | (uint64_t)random_below(random, least) | 1;
    while (!prime_test(prime));
    return prime;
}

static bool spot_check(const Matrix *matrix, uint64_t row, const mpz_t value, uint64_t prime,
                       Judgement *judgement, Error *error) {
    uint64_t residue;
    judgement->tests++;
    return determinant_eliminate(&matrix->packed, prime, &residue, error) &&
           (residue == mpz_fdiv_ui(value, prime) ||
            FAIL(error, ERROR_INPUT, "the determinant of matrix %llu is wrong",
                 (unsigned long long)row + 1));
}

// Takes the determinant of the whole numbers in the numerator of `value`, divides it by the
// matrix's denominator, and adds the fraction as a finding.
static bool add_determinant(const Matrix *matrix, uint64_t row, mpq_t value, FindingList *findings,
                            Error *error) {
    packed_denominator(mpq_denref(value), &matrix->packed);
    mpq_canonicalize(value);
    char *text =
        malloc(mpz_sizeinbase(mpq_numref(value), 10) + mpz_sizeinbase(mpq_denref(value), 10) + 3);
    json_t *entry = text ? json_string_nocheck(mpq_get_str(text, 10, value)) : NULL;
    free(text);
    // The finding is at the row's last point, so that it is withdrawn if any unit of the row is
    // opened again.
    return findings_add(
        findings,
        (Finding){.list = LIST_DETERMINANTS, .entry = entry, .at = {row, matrix->primes - 1}},
        error);
}

static uint64_t checks_wanted(const DeterminantJob *job, uint64_t first, uint64_t end,
                              const Claim *claim) {
    uint64_t work = 1;
    for (uint64_t row = first; row < end; row++)
        work += determinant_residue_work(&job->matrices.items[row].packed);
    if (claim->is_audit || work < ALWAYS_CHECKED_WORK) return end - first;
    return LESSER((end - first) * MOST_CHECKING_WORK / work + 1, SPOT_CHECKS);
}

// A part of a matrix proves nothing until the other parts are in, so one of its residues is
// recomputed. The part is `count` hits long.
static bool check_part(const Job *job, const Claim *claim, const Hit *part, uint64_t count,
                       Judgement *judgement, Error *error) {
    if (!claim->is_from_stranger || !count) return true;
    judgement->tests++;
    return recompute(job, part[random_below(claim->random, count)], error);
}

static bool review(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    const DeterminantJob *self = determinant_of(job);
    if (!has_every_residue(self, claim, error)) return false;
    uint64_t first = claim->span.begin.row + (claim->span.begin.column > 0),
             end = claim->span.end.row;
    const size_t count = claim->hits->count,
                 head =
                     LESSER(count, determinant_points(self, (Span){claim->span.begin, {first, 0}})),
                 tail = LESSER(count - head, (size_t)claim->span.end.column);
    const Hit *hits = claim->hits->items + head;
    if (!check_part(job, claim, claim->hits->items, head, judgement, error) ||
        !check_part(job, claim, claim->hits->items + count - tail, tail, judgement, error))
        return false;
    if (first >= end) return true;
    uint64_t wanted = checks_wanted(self, first, end, claim), secret = draw_prime(claim->random);
    mpq_t value;
    mpq_init(value);
    bool ok = true;
    for (uint64_t row = first; ok && row < end; hits += self->matrices.items[row++].primes) {
        const Matrix *matrix = &self->matrices.items[row];
        mpz_ptr whole = mpq_numref(value);
        join(whole, mpq_denref(value), self->primes, hits, matrix->primes);
        // Only the spare prime leaves room for a value past the bound.
        ok = (mpz_sizeinbase(whole, 2) <= matrix->bound_bits ||
              FAIL(error, ERROR_INPUT, "the residues of matrix %llu disagree with its spare prime",
                   (unsigned long long)row + 1)) &&
             (!random_picks(claim->random, end - row, &wanted) ||
              spot_check(matrix, row, whole, secret, judgement, error)) &&
             add_determinant(matrix, row, value, &judgement->provisional, error);
    }
    mpq_clear(value);
    return ok;
}

const SearchJobs DETERMINANT_JOBS = {determinant_open, determinant_close, determinant_work,
                                     determinant_cut, canary};
const SearchReview DETERMINANT_REVIEW = {review, recompute};
