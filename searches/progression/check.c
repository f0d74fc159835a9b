// The coordinator's checks for a search over q = 2kp +- 1. It works out the canary, recomputes each
// hit, and concludes that a number is prime once nothing up to its square root divides it. No code
// here comes from the kernels.
#include <inttypes.h>
#include <math.h>

#include "common/math/factorize.h"
#include "common/math/number.h"
#include "searches/progression/progression.h"

// Counts the k in the row that are `residue` modulo `modulus`, and whose q = 2kp + sign has none of
// the first `count` wheel primes as a factor. It uses inclusion and exclusion, whereas the kernels
// walk a list of classes.
// NOLINTNEXTLINE(misc-no-recursion): three levels deep
static u128 count_coprime(Row row, int sign, unsigned residue, unsigned modulus, size_t count) {
    static const unsigned wheel[] = {3, 7, 11};
    if (!count)
        return (row.k_end + (modulus - 1 - residue)) / modulus -
               (row.k_begin + (modulus - 1 - residue)) / modulus;
    unsigned prime = wheel[count - 1], step = (unsigned)(row.p % prime) * 2;
    u128 total = count_coprime(row, sign, residue, modulus, count - 1);
    for (unsigned k = residue; k < modulus * prime; k += modulus)
        if (((int)(step * k) + sign) % (int)prime == 0)
            total -= count_coprime(row, sign, k, modulus * prime, count - 1);
    return total;
}

u128 progression_count_coprime(Row row, int sign, unsigned residue) {
    return count_coprime(row, sign, residue, 20, 3);
}

// The canary counts the candidates in open classes. It goes by k mod 20, which fixes q mod 40.
bool progression_canary(const Job *job, Span span, u128 *total, Error *error) {
    (void)error;
    const Family *family = family_of(job);
    RowWalk walk = rows_begin(job, span);
    *total = 0;
    for (Row row; rows_next(&walk, &row);)
        for (unsigned k = 0; k < 20; k++) {
            bool is_below = family_is_below(family, k);
            unsigned q = (unsigned)family_candidate(family, row.p % 20, k);
            if ((is_below ? family->below : family->above) & MOD_40(q % 40))
                *total += progression_count_coprime(row, is_below ? -1 : 1, k);
        }
    rows_clear(&walk);
    return true;
}

static Text name_of(const Job *job, uint64_t p) {
    return text_of("%c%" PRIu64, family_of(job)->prefix, p);
}

static bool add_divisor(const Job *job, Row row, u128 q, FindingList *findings, Error *error) {
    u128 k = family_column(row.p, q);
    bool prime = prime_test(q), listed = prime && k >= row.k_begin && k < row.k_end;
    json_t *entry = json_pack("{s:s, s:s, s:o*}", "number", name_of(job, row.p).text, "factor",
                              number_text(q).text, "composite", prime ? NULL : json_true());
    Finding finding = {.list = listed ? LIST_FACTORS : LIST_OTHER_FACTORS,
                       .entry = entry,
                       .at = {row.p, k},
                       .ends_row = listed && job->stops_at_factor};
    return findings_add(findings, finding, error);
}

// A product of factors is a divisor too. Its prime factors are recorded, since they may lie below
// the job's range.
static bool add_parts(const Job *job, Row row, u128 q, FindingList *findings, Error *error) {
    mpz_t divisor;
    mpz_init(divisor);
    number_to_mpz(divisor, q);
    PrimeFactors parts;
    bool ok = factorize(&parts, divisor, FACTORIZE_MOST) || FAIL_MEMORY(error);
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = add_divisor(job, row, number_from_mpz(parts.items[i]), findings, error);
    if (ok && mpz_cmp_ui(parts.rest, 1) > 0)
        ok = add_divisor(job, row, number_from_mpz(parts.rest), findings, error);
    factorize_clear(&parts);
    mpz_clear(divisor);
    return ok;
}

static bool verify(const Job *job, const Tags *tags, Hit hit, FindingList *findings, Error *error) {
    Row row;
    const Family *family = family_of(job);
    u128 q = family_candidate(family, hit.at.row, hit.at.column);
    if (!progression_row(job, hit.at.row, &row) || hit.at.column < row.k_begin ||
        hit.at.column >= row.k_end)
        return FAIL(error, ERROR_INPUT, "the hit at %s is not a candidate",
                    point_text(hit.at).text);
    u128 residue = family->residue(family, row.p, q);
    if (!residue && !add_parts(job, row, q, findings, error)) return false;
    return ((uint64_t)residue == hit.value && tags_match(tags, hit.value)) ||
           FAIL(error, ERROR_INPUT, "the hit at %s does not recompute", point_text(hit.at).text);
}

// A residue's low bits may be 0 though the residue is not, so the hit is recomputed.
bool progression_adopt(const Job *job, const Job *scan, Hit hit, FindingList *findings,
                       Error *error) {
    (void)scan;
    const ProgressionJob *self = progression_of(job);
    uint64_t p = hit.at.row;
    u128 q = family_candidate(self->family, p, hit.at.column);
    return hit.value || !progression_has_prime(self, p) ||
           self->family->residue(self->family, p, q) ||
           add_parts(job, progression_whole_row(self, p), q, findings, error);
}

static bool is_always_tested(const Job *job, Point at) {
    u128 q = family_candidate(family_of(job), at.row, at.column);
    return family_is_open(family_of(job), at.column, q) && prime_test(q);
}

// The canary counts numbers q that are prime to 2, 3, 5, 7 and 11, and each of those is prime with
// a chance of 4.8125 / ln q. A residue's low bits are spread evenly only if q is well above the
// tags, and p is many times the length of q.
static double count_tested(const Job *job, Span span, const Tags *tags, u128 canary) {
    const int slices = 8, least_p = 2000, spare_bits = 8;
    double size = 0, weighted = 0;
    bool is_even = true;
    RowWalk walk = rows_begin(job, span);
    for (Row row; is_even && rows_next(&walk, &row);) {
        double length = (double)(row.k_end - row.k_begin), q = 0;
        for (int i = 0; i < slices; i++) {
            q = 2 * (double)row.p * ((double)row.k_begin + length * (i + 0.5) / slices);
            weighted += length / slices / log(q);
        }
        size += length;
        is_even = row.p >= (uint64_t)least_p && log2(q) >= tags->width + (unsigned)spare_bits;
    }
    rows_clear(&walk);
    return is_even && size > 0 ? 4.8125 * (double)canary * weighted / size : 0;
}

// A row that starts at k = 1 has a milestone just past its number's square root, if the row's range
// goes that far.
static bool milestone(const Job *job, Point after, Point *found) {
    const Family *family = family_of(job);
    for (uint64_t p = after.row; p <= family->largest_small; p++) {
        Row row;
        if (!progression_row(job, p, &row) || row.k_begin != 1) continue;
        mpz_t root;
        mpz_init(root);
        family->number(family, root, p);
        mpz_sqrt(root, root);
        *found = (Point){p, progression_k_past(family, p, root)};
        mpz_clear(root);
        if (found->column <= row.k_end && point_before(after, *found)) return true;
    }
    return false;
}

static bool conclude(const Job *job, Point root, const HitList *hits, FindingList *findings,
                     Error *error) {
    const Family *family = family_of(job);
    for (size_t i = 0; i < hits->count; i++)
        if (!family->residue(family, root.row,
                             family_candidate(family, root.row, hits->items[i].at.column)))
            return true;
    Finding prime = {.list = LIST_PRIMES,
                     .entry = json_string(name_of(job, root.row).text),
                     .at = {root.row, root.column - 1},
                     .ends_row = true};
    return findings_add(findings, prime, error);
}

const SearchRingers PROGRESSION_RINGERS = {progression_challenge, verify, is_always_tested,
                                           count_tested};
const SearchProofs PROGRESSION_PROOFS = {milestone, conclude};
