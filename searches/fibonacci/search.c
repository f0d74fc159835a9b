// The Fibonacci search's numbers, its self-test and its row in the table.
#include "kernels/fibonacci/fibonacci.h"

#include "common/math/number.h"
#include "searches/progression/progression.h"

static void number(mpz_t f, uint64_t n) {
    mpz_fib_ui(f, n);
}

// F(n) mod m, by F(2k) = F(k) (2 F(k + 1) - F(k)) and F(2k + 1) = F(k)^2 + F(k + 1)^2. The kernels
// go by the Lucas numbers instead.
static void reduce(mpz_t f, const mpz_t n, const mpz_t m) {
    mpz_t next, odd;
    mpz_set_ui(f, 0);
    mpz_init_set_ui(next, 1);
    mpz_init(odd);
    for (mp_bitcnt_t bit = mpz_sizeinbase(n, 2); bit--;) {
        mpz_mul(odd, f, f);
        mpz_addmul(odd, next, next);
        mpz_mul_2exp(next, next, 1);
        mpz_sub(next, next, f);
        mpz_mul(f, f, next);
        if (mpz_tstbit(n, bit)) mpz_add(f, f, odd), mpz_swap(f, odd);
        mpz_mod(f, f, m);
        mpz_mod(next, odd, m);
    }
    mpz_clears(next, odd, NULL);
}

// 5 F(n) mod q. No candidate is 5 times a divisor, as both are +-1 (mod 2n).
static u128 residue(uint64_t n, u128 q) {
    const mp_limb_t index_limb = n, limbs[] = {(mp_limb_t)q, (mp_limb_t)(q >> 64)};
    mpz_t index, modulus, f;
    mpz_init(f);
    reduce(f, mpz_roinit_n(index, &index_limb, 1), mpz_roinit_n(modulus, limbs, 2));
    mpz_mul_ui(f, f, 5);
    mpz_mod(f, f, modulus);
    u128 result = number_from_mpz(f);
    mpz_clear(f);
    return result;
}

static const Family FAMILY = {
    .prefix = 'F',
    .row_name = "index",
    .least_row = 3,
    .largest_small = 371,
    .above = MOD_40(1) | MOD_40(9) | MOD_40(21) | MOD_40(29),
    .below = MOD_40(13) | MOD_40(17) | MOD_40(33) | MOD_40(37),
    .number = number,
    .residue = residue,
};

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&FIBONACCI, &FAMILY, spec, error);
}

static Scanner *open_scanner(const Device *device, Error *error) {
    Sweeper *sweeper = fibonacci_open_kernels(device, error);
    return progression_scanner_open(sweeper, "fibonacci", device, error);
}

static bool divides(const char *name, const mpz_t divisor, bool *answer, Error *error) {
    mpz_t index, f;
    mpz_inits(index, f, NULL);
    bool ok = progression_read_name(&FAMILY, name, index, error);
    if (ok) {
        reduce(f, index, divisor);
        *answer = !mpz_sgn(f);
    }
    mpz_clears(index, f, NULL);
    return ok;
}

#define SPEC(index, key, range) PROGRESSION_SPEC("fibonacci", index, key, range)

// Together these reach every kernel at every width. The factors agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {SPEC("19:38", "bits", "1:12"), "37 113 557 2417 73 149 2221", false},
    {SPEC("109", "k", "14921868e4:14921871e4"), "32529675488417", false},
    {SPEC("127", "k", "2192146869380994e4:2192146869380997e4"), "5568053048227732210073", false},
    {SPEC("167", "k", "588725843920163355e4:588725843920163358e4"), "1966344318693345608565721",
     false},
    {SPEC("193", "k", "264489749231172780823011e4:264489749231172780823014e4"),
     "1020930432032326933976826008497", false},
    {SPEC("251", "k", "4369936320610582076929706015865e4:4369936320610582076929706015868e4"),
     "21937080329465122026187124199656961913", false},
    {NULL, NULL, false},
};

static const char *const BENCH_SPECS[] = {SPEC("140000041", "bits", "75:76"), NULL};
static const SearchJobs JOBS = PROGRESSION_JOBS(open_job);
static const SearchScan SCAN = PROGRESSION_SCAN(open_scanner, KNOWN);

static const SearchNumbers NUMBERS = {"F19 for a Fibonacci number", divides};

const Search FIBONACCI = {
    .name = "fibonacci",
    .jobs = &JOBS,
    .scan = &SCAN,
    .first_work = 1e7,
    .method = &CHECK_BY_RINGERS,
    .ringers = &PROGRESSION_RINGERS,
    .command =
        {.usage = "INDEX... (--bits A:B | --k A:B) [--stop-after-factor]",
         .summary =
             "Prime factors q = 2kn +- 1 of F(n). An INDEX is a prime, or a range A:B of them.",
         .options = PROGRESSION_OPTIONS,
         .parse = progression_parse,
         .bench_specs = BENCH_SPECS},
    .display = {.work_unit = "k", .map = progression_map},
    .proofs = &PROGRESSION_PROOFS,
    .numbers = &NUMBERS,
};
