// The trimod search's row in the table of searches, and its numbers: a tower plus an offset.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/trimod/trimod.h"

// A plain number does not count as a tower here, since it is more likely an exponent that lacks its
// M.
static bool looks_like_tower(const char *number) {
    number += strspn(number, " \t(");
    if (tower_graham_length(number)) return true;
    if (!isdigit((unsigned char)*number)) return false;
    while (*number && *number != '^' && !number_sign_length(number)) number++;
    return *number;
}

bool trimod_read_name(const char *name, Tower *tower, mpz_t offset, Error *error) {
    if (!looks_like_tower(name)) return FAIL(error, ERROR_MISSING, "not a tower");
    const char *rest;
    mpz_set_ui(offset, 0);
    return tower_parse(tower, name, &rest, error) &&
           (!*rest || number_parse_signed(offset, rest, "offset", error));
}

// An offset too large for any job keeps its spelling.
static char *name_of(const char *plain, Error *error) {
    Tower tower;
    mpz_t offset;
    mpz_init(offset);
    bool ok = trimod_read_name(plain, &tower, offset, error);
    char usual[sizeof tower.text + sizeof(Text)];
    snprintf(usual, sizeof usual, "%s%+ld", ok ? tower.text : "", mpz_get_si(offset));
    char *name = ok ? strdup(mpz_fits_slong_p(offset) ? usual : plain) : NULL;
    mpz_clear(offset);
    return name || !ok ? name : NO_MEMORY(error);
}

// The offset and the divisor may be of any size.
static bool divides(const char *number, const mpz_t divisor, bool *answer, Error *error) {
    Tower tower;
    mpz_t offset, residue;
    mpz_inits(offset, residue, NULL);
    bool ok = trimod_read_name(number, &tower, offset, error) &&
              tower_modulo(residue, &tower, divisor, error);
    mpz_add(residue, residue, offset);
    *answer = mpz_divisible_p(residue, divisor);
    mpz_clears(offset, residue, NULL);
    return ok;
}

static const char *const BENCH_SPECS[] = {
    TRIMOD_SPEC("10^^10", "23", "0:1e9"),
    TRIMOD_SPEC("10^^10", "23", "1e12:2e12"),
    TRIMOD_SPEC("10^^10", "23", "1e15:2e15"),
    TRIMOD_SPEC("10^10^100", "23", "1e14:2e14"),
    NULL,
};

static const SearchNumbers NUMBERS = {
    .form = "a tower and an offset, as 10^^10+23",
    .name = name_of,
    .divides = divides,
};

const Search TRIMOD = {
    .name = "trimod",
    .jobs = &TRIMOD_JOBS,
    .scan = &TRIMOD_SCAN,
    .first_work = 2e5,
    .method = &CHECK_BY_RINGERS,
    .ringers = &TRIMOD_RINGERS,
    .command = {.usage = "[NUMBER] --primes A:B [--tower T] [--offset C]",
                .summary = "Prime factors of a power tower plus an offset.",
                .details =
                    "A NUMBER such as 3^^4+2 stands for --tower and --offset. " HELP_ON_RANGES,
                .example = "'3^^4+2' --primes 1e6",
                .options = TRIMOD_OPTIONS,
                .parse = trimod_parse,
                .remark = trimod_remark,
                .bench_specs = BENCH_SPECS},
    .display = {.work_unit = "primes", .row_name = "prime"},
    .window = &TRIMOD_WINDOW,
    .numbers = &NUMBERS,
    .coverage = &TRIMOD_COVERAGE,
    .reuse = &TRIMOD_REUSE,
};
