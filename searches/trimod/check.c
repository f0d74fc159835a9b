// The coordinator's checks of a trimod result. The canary is a count of the span's primes, and each
// hit is recomputed on GMP by tower.c. No code here comes from the kernels.
#include <inttypes.h>
#include <math.h>

#include "common/math/number.h"
#include "common/math/primes.h"
#include "searches/trimod/trimod.h"

bool trimod_residue(const TrimodJob *job, uint64_t p, uint64_t *residue, Error *error) {
    mpz_t modulus, tower, number;
    mpz_init_set_ui(modulus, p);
    mpz_init(tower);
    mpz_init_set_si(number, job->offset);
    bool ok = tower_modulo(tower, &job->tower, modulus, error);
    mpz_add(number, number, tower);
    *residue = mpz_fdiv_ui(number, p);
    mpz_clears(modulus, tower, number, NULL);
    return ok;
}

static bool canary(const Job *job, Span span, u128 *total, Error *error) {
    Range rows = trimod_counted(trimod_of(job), span);
    uint64_t count;
    bool ok = prime_count(rows.begin, rows.end, &count, error);
    *total = count;
    return ok;
}

bool trimod_add_factor(const TrimodJob *job, Point at, FindingList *findings, Error *error) {
    int64_t offset = job->offset + (int64_t)(at.column - 1);
    json_t *entry =
        json_pack("{s:o, s:o, s:s}", "number", json_sprintf("%s%+" PRId64, job->tower.text, offset),
                  "offset", json_sprintf("%" PRId64, offset), "factor", number_text(at.row).text);
    return findings_add(findings, (Finding){.list = LIST_FACTORS, .entry = entry, .at = at}, error);
}

static bool verify(const Job *job, const Tags *tags, Hit hit, FindingList *findings, Error *error) {
    const TrimodJob *self = trimod_of(job);
    uint64_t p = hit.at.row, residue;
    if (p < self->primes.begin || p >= self->primes.end || hit.at.column > self->width ||
        !prime_test(p))
        return FAIL(error, ERROR_INPUT, "the hit at %s is not a candidate",
                    point_text(hit.at).text);
    if (!trimod_residue(self, p, &residue, error)) return false;
    bool is_factor = hit.at.column && (residue + hit.at.column - 1) % p == 0 &&
                     trimod_can_be_proper(self, hit.at);
    if (is_factor && !trimod_add_factor(self, hit.at, findings, error)) return false;
    return (residue == hit.value && (hit.at.column ? is_factor : tags_match(tags, residue))) ||
           FAIL(error, ERROR_INPUT, "the hit at %s does not recompute", point_text(hit.at).text);
}

// A hit that `verify` has passed is at a prime.
static bool is_always_tested(const Job *job, Point at) {
    (void)job, (void)at;
    return true;
}

// The canary counts the primes. A residue's low bits are spread evenly only if the prime is well
// above the tags.
static double count_tested(const Job *job, Span span, const Tags *tags, u128 canary) {
    const unsigned spare_bits = 8;
    uint64_t last = trimod_counted(trimod_of(job), span).end;
    return log2((double)last) >= tags->width + spare_bits ? (double)canary : 0;
}

// A match shows its prime's residue, and that shows every number in the window that the prime
// divides.
static bool implied(const Job *job, Hit hit, Span span, size_t most, HitList *hits, Error *error) {
    return hit.at.column ||
           trimod_add_divisors(trimod_of(job), hit.at.row, hit.value, span, most, hits, error);
}

static Window window_of(const Job *job) {
    const TrimodJob *self = trimod_of(job);
    return self->width > 1 || job->keeps_smallest ? (Window){self->offset, (int64_t)self->width}
                                                  : (Window){0, 0};
}

const SearchJobs TRIMOD_JOBS = {trimod_open, trimod_close, trimod_work, trimod_cut, canary};
const SearchRingers TRIMOD_RINGERS = {trimod_challenge, verify, is_always_tested, count_tested};
const SearchWindow TRIMOD_WINDOW = {window_of, implied};
