// The coordinator's checks of a fibonacci-primes result: the canary, and verdicts that it
// recomputes.
//
// No code here comes from kernels/. A factor is checked by dividing the whole of F(n), whereas the
// kernels run a ladder modulo the factor. Fermat's test takes another route than the scan's. Both
// sides still rest on GMP, with its products and modular powers. They also share the Baillie-PSW
// test of common/math/primes.h, so a fault in that test would not show as a disagreement.
#include <inttypes.h>

#include "common/math/number.h"
#include "common/math/primes.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"

// Every factor and every prime is recomputed, and so is every residue below ALWAYS_CHECKED_INDEX. A
// residue costs as much to check as to find, so of the others only one in SPOT_SHARE is checked.
// Those checks stop after about five seconds, unless the first alone takes that long. If a result
// has such residues below CHEAP_INDEX, at least one residue is picked. A stranger's result has
// STRANGER_CHECKS picked besides, however short it is and however long they take.
enum { ALWAYS_CHECKED_INDEX = 1500, CHEAP_INDEX = 10000, SPOT_SHARE = 32, STRANGER_CHECKS = 3 };
static const double MOST_CHECKING = 1e14; // This is a sum of cubes of indices.

enum { LAST_PROVED_INDEX = 93 }; // F(93) is below 2^64, where Baillie-PSW is exact.

// Counts the trial divisors that have a residue mod 20 that a prime factor can have, and that are
// prime to 3 and 7.
static u128 count_divisors(uint32_t n) {
    const uint64_t period = 210, depth = index_depth(n);
    u128 count = 0;
    for (uint64_t k = 1; k <= LESSER(period, depth); k++) {
        uint64_t q = 2 * k * n + 1 - k % 2 * 2, rest = q % 20;
        bool is_allowed = k % 2 ? rest == 13 || rest == 17 : rest == 1 || rest == 9;
        if (is_allowed && q % 3 && q % 7) count += (depth - k) / period + 1;
    }
    return count;
}

static bool canary(const Job *job, Span span, u128 *total, Error *error) {
    (void)error;
    Indices indices = indices_in(job, span);
    *total = 0;
    for (uint32_t n = indices.begin; n < indices.end; n++)
        if (index_needs_test(n)) *total += count_divisors(n);
    return true;
}

static bool divides_properly(uint64_t divisor, uint32_t n) {
    mpz_t number;
    mpz_init(number);
    mpz_fib_ui(number, n);
    bool does = prime_test(divisor) && mpz_cmp_ui(number, divisor) > 0 &&
                mpz_divisible_ui_p(number, divisor);
    mpz_clear(number);
    return does;
}

// Gives the verdict on an odd index n = 2m + 1 by Fermat's test, without forming the exponent that
// the scan uses. F(m) and F(m + 1) come from plain additions, and F(n) is the sum of their squares.
// F(n) - 1 is F(m) L(m + 1) for an even m and F(m + 1) L(m) for an odd one, where L is a Lucas
// number, so 3 is raised to one of those factors and then to the other.
static Hit fermat_verdict(uint32_t n) {
    mpz_t low, high, number, lucas, power;
    mpz_inits(low, number, lucas, NULL);
    mpz_init_set_ui(high, 1);
    mpz_init_set_ui(power, 3);
    for (uint32_t i = 0; i < n / 2; i++) mpz_add(low, low, high), mpz_swap(low, high);
    mpz_mul(number, low, low);
    mpz_addmul(number, high, high);
    // L(m + 1) = 2 F(m) + F(m + 1), and L(m) = 2 F(m + 1) - F(m).
    if (n / 2 % 2) mpz_swap(low, high), mpz_neg(high, high);
    mpz_mul_2exp(lucas, low, 1);
    mpz_add(lucas, lucas, high);
    mpz_powm(power, power, low, number);
    mpz_powm(power, power, lucas, number);
    Hit verdict = !mpz_cmp_ui(power, 1) && prime_test_mpz(number)
                      ? (Hit){{n, VERDICT_PRIME}, 0}
                      : (Hit){{n, VERDICT_RESIDUE}, mpz_get_ui(power)};
    mpz_clears(low, high, number, lucas, power, NULL);
    return verdict;
}

// The only even index that is tested is 4, and F(4) = 3 is prime.
static bool is_true_verdict(Hit hit) {
    uint32_t n = (uint32_t)hit.at.row;
    if (hit.at.column == VERDICT_FACTOR) return divides_properly(hit.value, n);
    Hit truth = n == 4 ? (Hit){{n, VERDICT_PRIME}, 0} : fermat_verdict(n);
    return point_equal(truth.at, hit.at) && truth.value == hit.value;
}

static bool recompute(const Job *job, Hit hit, Error *error) {
    bool is_true =
        span_holds(job->line, hit.at) && index_needs_test(hit.at.row) && is_true_verdict(hit);
    return is_true ||
           FAIL(error, ERROR_INPUT, "the verdict on F%" PRIu64 " does not recompute", hit.at.row);
}

static bool has_every_verdict(const Job *job, const Claim *claim, Error *error) {
    if (claim->span.begin.column || claim->span.end.column)
        return FAIL(error, ERROR_INPUT, "the result ends inside an index");
    const Hit *hit = claim->hits->items, *end = hit + claim->hits->count;
    Indices indices = indices_in(job, claim->span);
    for (uint32_t n = indices.begin; n < indices.end; n++) {
        if (!index_needs_test(n)) continue;
        if (hit == end || hit->at.row != n || hit->at.column > VERDICT_PRIME)
            return FAIL(error, ERROR_INPUT, "the verdict on F%u is not the next", n);
        hit++;
    }
    return hit == end ||
           FAIL(error, ERROR_INPUT, "the hit at %s is one too many", point_text(hit->at).text);
}

static bool is_costly(Hit hit) {
    return hit.at.column == VERDICT_RESIDUE && hit.at.row >= ALWAYS_CHECKED_INDEX;
}

// The checks start at a random hit, so that a worker cannot tell which hits the time limit will
// leave out.
static bool check_verdicts(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    const HitList *hits = claim->hits;
    size_t start = hits->count ? (size_t)random_below(claim->random, hits->count) : 0;
    uint64_t costly = 0, wanted = claim->is_from_stranger ? STRANGER_CHECKS : 0;
    for (size_t i = 0; i < hits->count; i++) costly += is_costly(hits->items[i]);
    double spent = 0;
    for (size_t i = 0; i < hits->count; i++) {
        Hit hit = hits->items[(start + i) % hits->count];
        double n = (double)hit.at.row;
        if (is_costly(hit)) {
            bool is_extra =
                random_below(claim->random, SPOT_SHARE) == 0 || (spent == 0 && n < CHEAP_INDEX);
            if (!random_picks(claim->random, costly--, &wanted) &&
                (!is_extra || spent > MOST_CHECKING))
                continue;
            spent += n * n * n;
        }
        judgement->tests += hit.at.column == VERDICT_RESIDUE;
        if (!recompute(job, hit, error)) return false;
    }
    return true;
}

// Names a factor of F(n) for a composite n. F(d) divides F(n) if d divides n, and is above 1 if d
// is above 2.
static Finding algebraic_finding(uint32_t n) {
    uint32_t d = 3;
    while (n % d && d * d <= n) d++;
    if (n % d) d = n / 2;
    return (Finding){.list = LIST_COMPOSITES,
                     .entry = json_pack("{s:s, s:s}", "number", text_of("F%u", n).text,
                                        "algebraic_factor", text_of("F%u", d).text)};
}

static Finding tested_finding(Hit hit) {
    Text name = text_of("F%" PRIu64, hit.at.row);
    if (hit.at.column == VERDICT_PRIME)
        return (Finding){.list =
                             hit.at.row <= LAST_PROVED_INDEX ? LIST_PRIMES : LIST_PROBABLE_PRIMES,
                         .entry = json_string(name.text)};
    bool has_factor = hit.at.column == VERDICT_FACTOR;
    Text value = has_factor ? number_text(hit.value) : text_of("%016" PRIx64, hit.value);
    return (Finding){.list = LIST_COMPOSITES,
                     .entry = json_pack("{s:s, s:s}", "number", name.text,
                                        has_factor ? "factor" : "residue", value.text)};
}

// F(0), F(1) and F(2) are 0, 1 and 1. They are neither prime nor composite, and get no finding.
static bool review(const Job *job, const Claim *claim, Judgement *judgement, Error *error) {
    if (!has_every_verdict(job, claim, error) || !check_verdicts(job, claim, judgement, error))
        return false;
    Indices indices = indices_in(job, claim->span);
    size_t next = 0;
    for (uint32_t n = GREATER(indices.begin, 3); n < indices.end; n++) {
        bool is_tested = next < claim->hits->count && claim->hits->items[next].at.row == n;
        Finding finding =
            is_tested ? tested_finding(claim->hits->items[next++]) : algebraic_finding(n);
        finding.at = (Point){n, 0};
        if (!findings_add(&judgement->provisional, finding, error)) return false;
    }
    return true;
}

const SearchJobs FIBONACCI_PRIMES_JOBS = {fibonacci_primes_open, fibonacci_primes_close,
                                          fibonacci_primes_work, fibonacci_primes_cut, canary};
const SearchReview FIBONACCI_PRIMES_REVIEW = {review, recompute};
