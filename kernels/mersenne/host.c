// What the coordinator trusts about Mersenne numbers: the canary, hits and proofs of primality.
#include <inttypes.h>

#include "common/factorize.h"
#include "common/number.h"
#include "kernels/mersenne/mersenne.h"
#include "kernels/progression/job.h"

// Past this exponent the square root of 2^p is beyond every candidate.
enum { LARGEST_PROVABLE = 256 };

u128 mersenne_residue(uint64_t p, u128 q) {
    const mp_limb_t two = 2, limbs[] = {(mp_limb_t)q, (mp_limb_t)(q >> 64)};
    mpz_t base, modulus, power;
    mpz_init(power);
    mpz_powm_ui(power, mpz_roinit_n(base, &two, 1), p, mpz_roinit_n(modulus, limbs, 2));
    u128 residue = number_from_mpz(power);
    mpz_clear(power);
    return residue ? residue - 1 : q - 1;
}

bool mersenne_is_open(u128 q) {
    unsigned small = (unsigned)(q % 9240); // 8 * 3 * 5 * 7 * 11
    return (small % 8 == 1 || small % 8 == 7) && small % 3 && small % 5 && small % 7 && small % 11;
}

// The first k whose q is past `bound`, which this overwrites.
static u128 first_k_past(mpz_t bound, uint64_t p) {
    if (mpz_sgn(bound)) mpz_sub_ui(bound, bound, 1);
    mpz_fdiv_q_ui(bound, bound, 2 * p);
    return mpz_sizeinbase(bound, 2) < 128 ? number_from_mpz(bound) + 1 : u128_ones(128);
}

static void init_mersenne(mpz_t number, uint64_t p) {
    mpz_init(number);
    mpz_setbit(number, p);
    mpz_sub_ui(number, number, 1);
}

// A proper divisor leaves a cofactor of at least 2p + 1.
static u128 k_limit(uint64_t p) {
    if (p > LARGEST_PROVABLE) return u128_ones(128);
    mpz_t bound;
    init_mersenne(bound, p);
    mpz_fdiv_q_ui(bound, bound, 2 * p + 1);
    u128 limit = first_k_past(bound, p);
    mpz_clear(bound);
    return limit;
}

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&MERSENNE, spec, 'M', k_limit, error);
}

// How many k in the row are `residue` modulo `modulus` and give a q that none of the first `count`
// wheel primes divides. By inclusion and exclusion, where the kernels walk a list of classes.
// NOLINTNEXTLINE(misc-no-recursion): four levels deep
static u128 count_coprime(Row row, unsigned residue, unsigned modulus, size_t count) {
    static const unsigned wheel[] = {3, 5, 7, 11};
    if (!count)
        return (row.k_end + (modulus - 1 - residue)) / modulus -
               (row.k_begin + (modulus - 1 - residue)) / modulus;
    unsigned prime = wheel[count - 1], step = (unsigned)(row.p % prime) * 2;
    u128 total = count_coprime(row, residue, modulus, count - 1);
    for (unsigned k = residue; k < modulus * prime; k += modulus)
        if ((step * k + 1) % prime == 0) total -= count_coprime(row, k, modulus * prime, count - 1);
    return total;
}

// q = 1 (mod 8) needs k = 0 (mod 4), and q = 7 needs k = -p.
static bool canary(const Job *job, Span span, u128 *total, Error *error) {
    (void)error;
    RowWalk walk = rows_begin(job, span);
    *total = 0;
    for (Row row; rows_next(&walk, &row);)
        *total += count_coprime(row, 0, 4, 4) + count_coprime(row, (unsigned)(4 - row.p % 4), 4, 4);
    rows_clear(&walk);
    return true;
}

static bool add_divisor(const Job *job, Row row, u128 q, FindingList *findings, Error *error) {
    u128 k = q / 2 / row.p;
    bool prime = prime_test(q), listed = prime && k >= row.k_begin && k < row.k_end;
    json_t *entry =
        json_pack("{s:s, s:s, s:o*}", "number", text_of("M%" PRIu64, row.p).text, "factor",
                  number_text(q).text, "composite", prime ? NULL : json_true());
    Finding finding = {.list = listed ? LIST_FACTORS : LIST_OTHER_FACTORS,
                       .entry = entry,
                       .at = {row.p, k},
                       .ends_row = listed && progression_of(job)->stop_after_factor};
    return findings_add(findings, finding, error);
}

// A product of factors divides too. Its parts are kept, since they may lie below the range.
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
    if (!progression_row(job, hit.at.row, &row) || hit.at.column < row.k_begin ||
        hit.at.column >= row.k_end)
        return FAIL(error, ERROR_INPUT, "the hit at %s is not a candidate",
                    point_text(hit.at).text);
    u128 q = progression_candidate(row.p, hit.at.column), residue = mersenne_residue(row.p, q);
    if (!residue && !add_parts(job, row, q, findings, error)) return false;
    return ((uint64_t)residue == hit.value && tags_match(tags, hit.value)) ||
           FAIL(error, ERROR_INPUT, "the hit at %s does not recompute", point_text(hit.at).text);
}

// A row that starts at k = 1 has a milestone just past its number's square root, if it gets there.
static bool milestone(const Job *job, Point after, Point *found) {
    for (uint64_t p = after.row; p <= LARGEST_PROVABLE; p++) {
        Row row;
        if (!progression_row(job, p, &row) || row.k_begin != 1) continue;
        mpz_t root;
        init_mersenne(root, p);
        mpz_sqrt(root, root);
        *found = (Point){p, first_k_past(root, p)};
        mpz_clear(root);
        if (found->column <= row.k_end && point_before(after, *found)) return true;
    }
    return false;
}

static bool conclude(const Job *job, Point root, const HitList *hits, FindingList *findings,
                     Error *error) {
    (void)job;
    for (size_t i = 0; i < hits->count; i++)
        if (!mersenne_residue(root.row, progression_candidate(root.row, hits->items[i].at.column)))
            return true;
    Finding prime = {.list = LIST_PRIMES,
                     .entry = json_sprintf("M%" PRIu64, root.row),
                     .at = {root.row, root.column - 1},
                     .ends_row = true};
    return findings_add(findings, prime, error);
}

const SearchHost MERSENNE_HOST = {
    .open = open_job,
    .close = progression_close,
    .work = progression_work,
    .cut = progression_cut,
    .canary = canary,
    .challenge = mersenne_challenge,
    .verify = verify,
    .milestone = milestone,
    .conclude = conclude,
};
