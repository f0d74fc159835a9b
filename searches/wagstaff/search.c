// The Wagstaff search's numbers, its self-test and its row in the table.
#include "searches/wagstaff/wagstaff.h"

#include "kernels/powers/powers.h"
#include "searches/progression/progression.h"

static void number(mpz_t n, uint64_t p) {
    mpz_ui_pow_ui(n, 2, p);
    mpz_add_ui(n, n, 1);
    mpz_divexact_ui(n, n, 3);
}

static u128 residue(uint64_t p, u128 q) {
    return powers_residue(p, q, POWER_PLUS_ONE);
}

static const Family FAMILY = {
    .prefix = 'W',
    .row_name = "exponent",
    .least_row = 3,
    .largest_small = 258,
    .above = MOD_40(1) | MOD_40(9) | MOD_40(17) | MOD_40(33) | MOD_40(3) | MOD_40(11) | MOD_40(19) |
             MOD_40(27),
    .number = number,
    .residue = residue,
    .variant = POWER_PLUS_ONE,
};

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&WAGSTAFF, &FAMILY, spec, error);
}

// d divides (2^p + 1) / 3 just if 3d divides 2^p + 1.
static bool divides(const char *name, const mpz_t divisor, bool *answer, Error *error) {
    mpz_t exponent, power, modulus;
    mpz_inits(exponent, modulus, NULL);
    mpz_init_set_ui(power, 2);
    bool ok = progression_read_name(&FAMILY, name, exponent, error) &&
              (mpz_odd_p(exponent) ||
               FAIL(error, ERROR_INPUT, "%s is not an integer: its exponent must be odd",
                    text_excerpt(name).text));
    if (ok) {
        mpz_mul_ui(modulus, divisor, 3);
        mpz_powm(power, power, exponent, modulus);
        mpz_add_ui(power, power, 1);
        *answer = mpz_divisible_p(power, modulus);
    }
    mpz_clears(exponent, power, modulus, NULL);
    return ok;
}

#define SPEC(exponent, key, range) PROGRESSION_SPEC("wagstaff", exponent, key, range)

// Together these reach every kernel at every width. The factors of the seven-digit exponents are
// published, and the others agree with PARI/GP.
static const KnownJob KNOWN[] = {
    {SPEC("29:42", "bits", "1:20"), "59 1777 83", false},
    {SPEC("6050381", "k", "31.85e6:31.9e6"), "385849555925371", false},
    {SPEC("9144257", "k", "2474606005.15e6:2474606005.2e6"), "45256866569928757592699", false},
    {SPEC("8933963", "k", "5237097279873.3e6:5237097279873.35e6"), "93576066651577818805946569",
     false},
    {SPEC("139", "k", "185405178146265450719691274.25e6:185405178146265450719691274.3e6"),
     "51542639524661795300074174250365699", false},
    {SPEC("18446744073709551557", "k", "2^62:2^62+5e4"), "", false},
    {NULL, NULL, false},
};

static const char *const BENCH_SPECS[] = {SPEC("140000041", "bits", "75:76"), NULL};
static const SearchJobs JOBS = PROGRESSION_JOBS(open_job);
static const SearchScan SCAN = PROGRESSION_SCAN(powers_open_scanner, KNOWN);

static const SearchNumbers NUMBERS = {"W29 for (2^29 + 1) / 3", divides};

const Search WAGSTAFF = {
    .name = "wagstaff",
    .jobs = &JOBS,
    .scan = &SCAN,
    .first_work = 3e7,
    .method = &CHECK_BY_RINGERS,
    .ringers = &PROGRESSION_RINGERS,
    .command = {.usage = "EXPONENT... (--bits A:B | --k A:B) [--stop-after-factor]",
                .summary = "Prime factors q = 2kp + 1 of (2^p + 1) / 3.",
                .options = PROGRESSION_OPTIONS,
                .parse = progression_parse,
                .bench_specs = BENCH_SPECS},
    .display = {.work_unit = "k", .map = progression_map},
    .proofs = &PROGRESSION_PROOFS,
    .numbers = &NUMBERS,
};
