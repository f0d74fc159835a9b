// The double Mersenne search's row in the table of searches, and the description of its numbers.
//
// If 2^P - 1 is prime, a factor of MM(P) = 2^(2^P - 1) - 1 is 2k (2^P - 1) + 1, and is 1 or 7
// mod 8. A number's index is P, which is also its one row.
#include "searches/double_mersenne/double_mersenne.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/mersenne/mersenne.h"
#include "searches/progression/progression.h"
#include "searches/wide/wide.h"

static const uint64_t EXPONENTS[] = {2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127};

static bool is_row(uint64_t p) {
    for (size_t i = 0; i < COUNT_OF(EXPONENTS); i++)
        if (EXPONENTS[i] == p) return true;
    return false;
}

// From MM7 on, a number is larger than every candidate.
static u128 k_end(uint64_t p) {
    const unsigned exponent = (unsigned)u128_ones((unsigned)LESSER(p, 7));
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): p is a prime
    return u128_ones(exponent) / 2 / exponent + 1;
}

static uint64_t number_of_row(uint64_t p) {
    return p;
}

static Text name(uint64_t p) {
    return text_of("MM%" PRIu64, p);
}

// Reads any name of a Mersenne number whose exponent is 2^P - 1, such as MM31 or M2147483647.
static bool read_name(const char *text, uint64_t *p) {
    mpz_t exponent;
    mpz_init(exponent);
    Error ignored;
    bool ok = progression_read_name(MERSENNE.family, text, exponent, &ignored);
    *p = mpz_sizeinbase(exponent, 2);
    ok = ok && mpz_popcount(exponent) == *p;
    mpz_clear(exponent);
    return ok;
}

static bool read_row(const char *text, mpz_t p, Error *error) {
    uint64_t named;
    if (strncasecmp(text, "MM", 2) != 0 || !read_name(text, &named))
        return number_parse(p, text, "P", error);
    mpz_set_ui(p, named);
    return true;
}

// Only a name that shows both powers is this search's, so that M127 stays a Mersenne number.
static char *name_of(const char *plain, Error *error) {
    size_t powers = 0;
    for (const char *at = plain; *at; at++)
        powers += toupper((unsigned char)*at) == 'M' || *at == '^';
    uint64_t p;
    if (powers < 2 || !read_name(plain, &p) || !is_row(p))
        return FAIL_NULL(error, ERROR_MISSING, "not a number of this search");
    char *usual = strdup(name(p).text);
    return usual ? usual : NO_MEMORY(error);
}

static bool divides(const char *number, const mpz_t divisor, bool *answer, Error *error) {
    return MERSENNE.numbers->divides(number, divisor, answer, error);
}

// The numbers up to MM7 are prime, and so have no proper factor.
static bool number_of(const mpz_t q, uint64_t *p) {
    const uint64_t largest_prime_index = 7;
    for (size_t i = 0; i < COUNT_OF(EXPONENTS); i++) {
        bool answer = false;
        Error ignored;
        *p = EXPONENTS[i];
        if (*p > largest_prime_index && divides(name(*p).text, q, &answer, &ignored) && answer)
            return true;
    }
    return false;
}

static const WideFamily FAMILY = {
    .row_name = "P",
    .title = "",
    .row_prefix = "MM",
    .row_rule = "2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107 or 127, for which 2^P - 1 is prime",
    .is_row = is_row,
    .read_row = read_row,
    .extra_bits = 1,
    .less = 2,
    .open_mod_40 = MOD_40(1) | MOD_40(9) | MOD_40(17) | MOD_40(33) | MOD_40(7) | MOD_40(23) |
                   MOD_40(31) | MOD_40(39),
    .k_end = k_end,
    .rows = span_of_row,
    .first_number = number_of_row,
    .last_number = number_of_row,
    .is_number = is_row,
    .name = name,
    .read_name = read_name,
    .number_of = number_of,
};

static Job *open_job(const json_t *spec, Error *error) {
    return wide_open(&DOUBLE_MERSENNE, spec, error);
}

static json_t *parse(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error) {
    return wide_parse(&DOUBLE_MERSENNE, words, count, arguments, error);
}

#define SPEC(p, k) WIDE_SPEC("double-mersenne", p, k)

// These jobs run the kernel's full shapes. The factors are those that Ernst Mayer lists. No factor
// is known past MM31, so those jobs are tested by their ringers.
static const KnownJob KNOWN[] = {
    {SPEC("31", "41448832329220:41448832329230"), "178021379228511215367151", false},
    {SPEC("127", "1e18:1000000000000000200"), "", false},
    {SPEC("61", "1e15:1000000000100000"), "", true},
    {SPEC("61", "1e19:10000000000000100000"), "", true},
    {SPEC("107", "1e15:1000000000100000"), "", true},
    {SPEC("127", "1e18:1000000000000100000"), "", true},
    {NULL, NULL, false},
};

static const char *const BENCH_SPECS[] = {SPEC("127", "1.5e17:3e17"), NULL};

static const SearchNumbers NUMBERS = {
    .form = "MM127", .name = name_of, .divides = divides, .is_asked_first = true};

const Search DOUBLE_MERSENNE = {
    .name = "double-mersenne",
    WIDE_SEARCH(open_job, KNOWN),
    .wide_family = &FAMILY,
    .command.parse = parse,
    .command.usage = "P... (--bits A:B | --k A:B)",
    .command.summary = "Prime factors of double Mersenne numbers, 2^(2^P - 1) - 1.",
    .command.details =
        "A P is the exponent of a Mersenne prime, up to 127, or a range A:B of them. "
        "The candidates are 2k (2^P - 1) + 1, with k below 2^64. " HELP_ON_RANGES,
    .command.example = "13:32 --k 1e6",
    .command.bench_specs = BENCH_SPECS,
    .numbers = &NUMBERS,
};
