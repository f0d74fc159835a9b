// The Wagstaff search's row in the table of searches, and the description of its numbers.
#include "searches/wagstaff/wagstaff.h"

#include "searches/progression/powers.h"

static const Family FAMILY = {
    .prefix = 'W',
    .full_name = "Wagstaff",
    .formula = "(2^p+1)/3",
    .row_name = "exponent",
    .least_row = 3,
    .largest_small = 258,
    .above = MOD_40(1) | MOD_40(9) | MOD_40(17) | MOD_40(33) | MOD_40(3) | MOD_40(11) | MOD_40(19) |
             MOD_40(27),
    .number = powers_number,
    .residue = powers_residue,
    .addend = 1,
};

static Job *open_job(const json_t *spec, Error *error) {
    return progression_open(&WAGSTAFF, spec, error);
}

static char *name_of(const char *plain, Error *error) {
    return progression_name(&FAMILY, plain, error);
}

static bool divides(const char *name, const mpz_t divisor, bool *answer, Error *error) {
    return powers_divides(&FAMILY, name, divisor, answer, error);
}

static const char *const BENCH_SPECS[] = {
    PROGRESSION_SPEC("wagstaff", "140000041", "bits", "75:76"), NULL};
static const SearchNumbers NUMBERS = {
    .form = "W29 or (2^29+1)/3",
    .name = name_of,
    .divides = divides,
};

const Search WAGSTAFF = {
    .name = "wagstaff",
    PROGRESSION_SEARCH(open_job),
    .family = &FAMILY,
    .scan = &WAGSTAFF_SCAN,
    .first_work = 3e7,
    .command.usage = "EXPONENT... (--bits A:B | --k A:B) [OPTION...]",
    .command.summary = "Prime factors q = 2kp + 1 of Wagstaff numbers, (2^p + 1)/3.",
    .command.details = "An EXPONENT is a prime, or a range A:B of them. " HELP_ON_RANGES,
    .command.example = "3:100 --bits 30",
    .command.bench_specs = BENCH_SPECS,
    .numbers = &NUMBERS,
};
