// The Mersenne search's numbers, its self-test and its row in the table.
#include "searches/mersenne/mersenne.h"

#include "kernels/powers/powers.h"
#include "searches/progression/progression.h"

static void number(mpz_t n, uint64_t p) {
    mpz_ui_pow_ui(n, 2, p);
    mpz_sub_ui(n, n, 1);
}

static u128 residue(uint64_t p, u128 q) {
    return powers_residue(p, q, POWER_MINUS_ONE);
}

static const Family FAMILY = {
    .prefix = 'M',
    .row_name = "exponent",
    .least_row = 2,
    .largest_small = 256,
    .above = MOD_40(1) | MOD_40(9) | MOD_40(17) | MOD_40(33) | MOD_40(7) | MOD_40(23) | MOD_40(31) |
             MOD_40(39),
    .number = number,
    .residue = residue,
    .variant = POWER_MINUS_ONE,
};

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&MERSENNE, &FAMILY, spec, error);
}

static bool divides(const char *name, const mpz_t divisor, bool *answer, Error *error) {
    mpz_t exponent, power;
    mpz_init(exponent);
    mpz_init_set_ui(power, 2);
    bool ok = progression_read_name(&FAMILY, name, exponent, error);
    if (ok) {
        mpz_powm(power, power, exponent, divisor);
        mpz_sub_ui(power, power, 1);
        *answer = mpz_divisible_p(power, divisor);
    }
    mpz_clears(exponent, power, NULL);
    return ok;
}

#define SPEC(exponent, key, range) PROGRESSION_SPEC("mersenne", exponent, key, range)

// Together these reach every kernel at every width. The factors of the eight-digit and smaller
// exponents were found by GIMPS's volunteers and the Cunningham project.
static const KnownJob KNOWN[] = {
    {SPEC("11:30", "bits", "1:20"), "23 89 47 178481 233 1103 2089", false},
    {SPEC("100393", "bits", "1:35"), "1606289 3011791 23038185641", false},
    {SPEC("7027303", "k", "2212e6:2212.2e6"), "31090234297428433", false},
    {SPEC("49635893", "k", "2822192.1e6:2822192.3e6"), "280164061095680036711", false},
    {SPEC("50856937", "k", "1266848678358e6:1266848678358.2e6"), "128856086847576650919450641",
     false},
    {SPEC("51612269", "k", "17856408109488.3e6:17856408109488.5e6"), "1843219477441396918859201743",
     false},
    {SPEC("193", "k", "38166490469288386868.7e6:38166490469288386868.9e6"),
     "14732265321145317331353282383", false},
    {SPEC("131", "k", "39506848973492986208849691746e6:39506848973492986208849691746.2e6"),
     "10350794431055162386718619237468234569", false},
    {SPEC("18446744073708503747", "k", "1:2e5"), "147573952589668029977", false},
    // Long enough for the large primes to join the sieve.
    {SPEC("55068203", "k", "2706e9:2712e9"), "298427651917591754167", true},
    {NULL, NULL, false},
};

static const char *const BENCH_SPECS[] = {SPEC("140000041", "bits", "75:76"), NULL};
static const SearchJobs JOBS = PROGRESSION_JOBS(open_job);
static const SearchScan SCAN = PROGRESSION_SCAN(powers_open_scanner, KNOWN);

static const SearchNumbers NUMBERS = {"M67 for 2^67 - 1", divides};

const Search MERSENNE = {
    .name = "mersenne",
    .jobs = &JOBS,
    .scan = &SCAN,
    .first_work = 3e7,
    .method = &CHECK_BY_RINGERS,
    .ringers = &PROGRESSION_RINGERS,
    .command = {.usage = "EXPONENT... (--bits A:B | --k A:B) [--stop-after-factor]",
                .summary = "Prime factors q = 2kp + 1 of 2^p - 1. An EXPONENT is a prime, or a "
                           "range A:B of them.",
                .options = PROGRESSION_OPTIONS,
                .parse = progression_parse,
                .bench_specs = BENCH_SPECS},
    .display = {.work_unit = "k",
                .ghz_days_per_work = progression_ghz_days_per_work,
                .map = progression_map},
    .proofs = &PROGRESSION_PROOFS,
    .numbers = &NUMBERS,
};
