// The Mersenne search's row in the table of searches, and the description of its numbers.
#include "searches/mersenne/mersenne.h"

#include "searches/progression/powers.h"

static const Family FAMILY = {
    .prefix = 'M',
    .full_name = "Mersenne",
    .formula = "2^p-1",
    .row_name = "exponent",
    .least_row = 2,
    .largest_small = 256,
    .above = MOD_40(1) | MOD_40(9) | MOD_40(17) | MOD_40(33) | MOD_40(7) | MOD_40(23) | MOD_40(31) |
             MOD_40(39),
    .number = powers_number,
    .residue = powers_residue,
    .addend = -1,
};

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&MERSENNE, spec, error);
}

static char *name_of(const char *plain, Error *error) {
    return progression_name(&FAMILY, plain, error);
}

static bool divides(const char *name, const mpz_t divisor, bool *answer, Error *error) {
    return powers_divides(&FAMILY, name, divisor, answer, error);
}

static const char *const BENCH_SPECS[] = {
    PROGRESSION_SPEC("mersenne", "140000041", "bits", "75:76"), NULL};
static const SearchNumbers NUMBERS = {
    .form = "M67 or 2^67-1",
    .name = name_of,
    .divides = divides,
};

const Search MERSENNE = {
    .name = "mersenne",
    PROGRESSION_SEARCH(open_job),
    .family = &FAMILY,
    .scan = &MERSENNE_SCAN,
    .first_work = 3e7,
    .command.usage = "EXPONENT... (--bits A:B | --k A:B) [OPTION...]",
    .command.summary = "Prime factors q = 2kp + 1 of Mersenne numbers, 2^p - 1.",
    .command.details = "An EXPONENT is a prime, or a range A:B of them. " HELP_ON_RANGES,
    .command.example = "67 --bits 30",
    .command.bench_specs = BENCH_SPECS,
    .display.ghz_days_per_work = progression_ghz_days_per_work,
    .numbers = &NUMBERS,
};
