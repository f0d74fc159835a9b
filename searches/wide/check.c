// The coordinator's checks for a search over wide candidates. It works out the canary, draws the
// ringers, and recomputes each hit. No code here comes from the kernels.
//
// A candidate's residue is (2^(-m/2) - 1) mod q. That is 0 just when 2^(m/2) mod q is 1, and the
// inverse costs a kernel less than the power itself.
#include <math.h>

#include "common/math/number.h"
#include "searches/progression/draw.h"
#include "searches/progression/progression.h"
#include "searches/wide/wide.h"

// Up to this many values of k, the coordinator also tests every candidate itself.
enum { SMALL_SPAN = 2000 };

static unsigned multiplier_mod_9240(const WideFamily *family, uint64_t row) {
    unsigned power = 1;
    for (uint64_t i = 0; i < row + family->extra_bits; i++) power = 2 * power % 9240;
    return (power + 9240 - family->less) % 9240; // 40 * 3 * 7 * 11
}

// Says whether a k has the right parity, and its q an allowed residue mod 40.
static bool is_allowed(const WideFamily *family, u128 k, unsigned long q) {
    return family->open_mod_40 & MOD_40(q % 40) && (k % 2 || !family->has_only_odd_k);
}

// The canary counts the allowed candidates that are prime to 3, 7 and 11. It goes by k mod 20.
bool wide_canary(const Job *job, Span span, u128 *total, Error *error) {
    (void)error;
    const WideFamily *family = wide_of(job)->family;
    *total = 0;
    for (Row row; wide_next_row(job, &span, &row);) {
        const unsigned m = multiplier_mod_9240(family, row.p);
        for (unsigned k = 0; k < 20; k++)
            if (is_allowed(family, k, k * m + 1))
                *total += progression_count_coprime((Row){m / 2, row.k_begin, row.k_end}, 1, k);
    }
    return true;
}

// Sets `q` to the candidate at a point, and says whether the canary counts it.
static bool find_open(const Job *job, Point at, mpz_t q) {
    wide_candidate(wide_of(job)->family, at, q);
    const unsigned long small = mpz_fdiv_ui(q, 9240);
    return is_allowed(wide_of(job)->family, at.column, small) && small % 3 && small % 7 &&
           small % 11;
}

typedef struct {
    uint64_t low_bits;
    bool is_zero;
} Residue;

static Residue residue_of(const Job *job, uint64_t row, const mpz_t q) {
    mpz_t half, exponent;
    mpz_inits(half, exponent, NULL);
    mpz_cdiv_q_2exp(half, q, 1);
    wide_multiplier(wide_of(job)->family, row, exponent);
    mpz_fdiv_q_2exp(exponent, exponent, 1);
    mpz_powm(half, half, exponent, q);
    mpz_sub_ui(half, half, 1);
    const Residue residue = {mpz_get_ui(half), !mpz_sgn(half)};
    mpz_clears(half, exponent, NULL);
    return residue;
}

bool wide_is_prime(const Job *job, Point at) {
    mpz_t q;
    mpz_init(q);
    bool is_prime = find_open(job, at, q) && prime_test_mpz(q);
    mpz_clear(q);
    return is_prime;
}

// A product of factors has the residue 0 too, and so has a number that is itself prime.
static bool add_factor(const Job *job, Point at, const mpz_t q, FindingList *findings,
                       Error *error) {
    const WideFamily *family = wide_of(job)->family;
    uint64_t index;
    if (!prime_test_mpz(q) || !family->number_of(q, &index)) return true;
    Text digits;
    gmp_snprintf(digits.text, sizeof digits.text, "%Zd", q);
    json_t *entry =
        json_pack("{s:s, s:s}", "number", family->name(index).text, "factor", digits.text);
    return findings_add(findings, (Finding){.list = LIST_FACTORS, .entry = entry, .at = at}, error);
}

// Works out the residue at a point, and adds the factor that it may show. A point that is not one
// of the job's candidates is an ERROR_INPUT.
static bool recompute(const Job *job, Point at, uint64_t *value, FindingList *findings,
                      Error *error) {
    const Row row = wide_row(job, at.row);
    mpz_t q;
    mpz_init(q);
    bool ok = (at.column >= row.k_begin && at.column < row.k_end && find_open(job, at, q)) ||
              FAIL(error, ERROR_INPUT, "the hit at %s is not a candidate", point_text(at).text);
    if (ok) {
        const Residue residue = residue_of(job, at.row, q);
        *value = residue.low_bits;
        ok = !residue.is_zero || add_factor(job, at, q, findings, error);
    }
    mpz_clear(q);
    return ok;
}

static bool verify(const Job *job, const Tags *tags, Hit hit, FindingList *findings, Error *error) {
    uint64_t value = 0;
    return recompute(job, hit.at, &value, findings, error) &&
           ((value == hit.value && tags_match(tags, value)) ||
            FAIL(error, ERROR_INPUT, "the hit at %s does not recompute", point_text(hit.at).text));
}

// A residue's low bits may be 0 though the residue is not, so the hit is recomputed.
bool wide_adopt(const Job *job, const Job *scan, Hit hit, FindingList *findings, Error *error) {
    (void)scan;
    return hit.value || recompute(job, hit.at, &hit.value, findings, error) ||
           error->kind == ERROR_INPUT;
}

// This test saves over half of the modular powers. Each word is a product of the primes from 13 on.
static bool has_small_factor(const mpz_t q) {
    static const unsigned long products[] = {
        13UL * 17 * 19 * 23 * 29 * 31 * 37 * 41 * 43 * 47 * 53 * 59,
        61UL * 67 * 71 * 73 * 79 * 83 * 89 * 97 * 101 * 103,
        107UL * 109 * 113 * 127 * 131 * 137 * 139 * 149 * 151,
    };
    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (mpz_gcd_ui(NULL, q, products[i]) > 1) return mpz_cmp_ui(q, 151) > 0;
    return false;
}

// While m is only a few times q's length, neighbouring candidates have residues with the same low
// bits. A tag from such a residue would match far too many of them.
static bool is_common_residue(const Job *job, Point at, uint64_t residue) {
    const unsigned low_bits = 0x7f;
    mpz_t neighbour;
    mpz_init(neighbour);
    bool is_common = true;
    for (int near = 1; is_common && near <= 3; near++) {
        at.column += 2;
        wide_candidate(wide_of(job)->family, at, neighbour);
        is_common = !((residue_of(job, at.row, neighbour).low_bits ^ residue) & low_bits);
    }
    mpz_clear(neighbour);
    return is_common;
}

static bool may_be_ringer(const Job *job, const Challenge *challenge, Hit *ringer) {
    mpz_t q;
    mpz_init(q);
    bool ok = find_open(job, ringer->at, q) && !has_small_factor(q);
    if (ok) ringer->value = residue_of(job, ringer->at.row, q).low_bits;
    ok = ok && challenge_has_room(challenge, ringer->value) && prime_test_mpz(q) &&
         !is_common_residue(job, ringer->at, ringer->value);
    mpz_clear(q);
    return ok;
}

static bool is_divisor(const Job *job, Point at) {
    mpz_t q;
    mpz_init(q);
    bool divides = find_open(job, at, q) && !has_small_factor(q) &&
                   residue_of(job, at.row, q).is_zero && prime_test_mpz(q);
    mpz_clear(q);
    return divides;
}

static double log_of_candidate(const Job *job, uint64_t row, double k) {
    const WideFamily *family = wide_of(job)->family;
    return log(k * (ldexp(1, (int)(row + family->extra_bits)) - family->less) + 1);
}

// An odd number is prime with chance 2 / ln q, and half of those primes are allowed.
static bool draw(const Job *job, Span span, Random *random, Challenge *challenge, Error *error) {
    static const RingerTests tests = {may_be_ringer, is_divisor, SMALL_SPAN};
    RowList rows = {0};
    bool ok = true;
    for (Row row; ok && wide_next_row(job, &span, &row);)
        ok = row_list_add(&rows, row, log_of_candidate(job, row.p, (double)row.k_end), error);
    *challenge = challenge_begin(rows.primes);
    ok = ok && draw_challenge(job, &rows, &tests, random, challenge, error);
    row_list_clear(&rows);
    return ok;
}

// The canary counts numbers that are prime to 2, 3, 5, 7 and 11, and each of those is prime with a
// chance of 4.8125 / ln q. A residue's low bits are spread evenly only if q is well above the tags,
// and m is many times the length of q.
static double count_tested(const Job *job, Span span, const Tags *tags, u128 canary) {
    const int slices = 8, least_row = 13, spare_bits = 8;
    double size = 0, weighted = 0;
    for (Row row; wide_next_row(job, &span, &row);) {
        double length = (double)(row.k_end - row.k_begin), log_q = 0;
        for (int i = 0; i < slices; i++) {
            log_q = log_of_candidate(job, row.p, (double)row.k_begin + length * (i + 0.5) / slices);
            weighted += length / slices / log_q;
        }
        size += length;
        if (row.p < (uint64_t)least_row || log_q / M_LN2 < tags->width + (unsigned)spare_bits)
            return 0;
    }
    return size > 0 ? 4.8125 * (double)canary * weighted / size : 0;
}

const SearchRingers WIDE_RINGERS = {draw, verify, wide_is_prime, count_tested};
