// The Fermat search's row in the table of searches, and the description of its numbers.
//
// A prime factor of 2^2^m + 1 is k 2^N + 1 with k odd and N >= m + 2. So the row N serves every m
// up to N - 2: a prime divides one of those numbers just when 2^2^(N - 1) is 1 modulo it.
#include "searches/fermat/fermat.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/wide/wide.h"

static bool is_row(uint64_t n) {
    return n >= 2 && n < WIDE_ROWS;
}

// F12 or 2^2^12+1 would name a number, which has its factors in many rows.
static bool read_row(const char *text, mpz_t n, Error *error) {
    if (*text != 'F' && *text != 'f' && strncmp(text, "2^2^", 4) != 0)
        return number_parse(n, text, "N", error);
    return FAIL(
        error, ERROR_INPUT,
        "give the N of k 2^N + 1, and not '%s': the factors of 2^2^m + 1 have N from m + 2 on",
        text_excerpt(text).text);
}

static Span rows(uint64_t m) {
    return (Span){{m + 2, 0}, {WIDE_ROWS, 0}};
}

static uint64_t first_number(uint64_t n) {
    (void)n;
    return 0;
}

static uint64_t last_number(uint64_t n) {
    return n - 2;
}

static bool is_number(uint64_t m) {
    return m <= last_number(WIDE_ROWS - 1);
}

static Text name(uint64_t m) {
    return text_of("2^2^%" PRIu64 "+1", m);
}

// Reads the m of a text that is `before`, then digits, and then `after`.
static bool read_between(const char *text, const char *before, const char *after, uint64_t *m) {
    if (strncasecmp(text, before, strlen(before)) != 0) return false;
    text += strlen(before);
    u128 value;
    if (!number_read_decimal(&text, &value) || value > UINT64_MAX) return false;
    *m = (uint64_t)value;
    return !strcmp(text, after);
}

// Other ways of writing the tower, such as 2^4096+1, keep the names that trimod's jobs give them.
static bool read_own_name(const char *text, uint64_t *m) {
    static const char *const forms[][2] = {
        {"2^2^", "+1"}, {"2^(2^", ")+1"}, {"Fermat", ""}, {"Fermat_", ""}, {"Fermat(", ")"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (read_between(text, forms[i][0], forms[i][1], m)) return true;
    return false;
}

static bool read_name(const char *text, uint64_t *m) {
    uint64_t exponent;
    if (read_own_name(text, m)) return true;
    if (!read_between(text, "2^", "+1", &exponent) || __builtin_popcountll(exponent) != 1)
        return false;
    *m = u128_bits(exponent) - 1;
    return true;
}

static char *name_of(const char *plain, Error *error) {
    uint64_t m;
    if (!read_own_name(plain, &m))
        return FAIL_NULL(error, ERROR_MISSING, "not a number of this search");
    char *usual = strdup(name(m).text);
    return usual ? usual : NO_MEMORY(error);
}

// Finds the m for which 2^2^m is -1 modulo d. Every divisor of 2^2^m + 1 is 1 modulo 2^(m + 1),
// which bounds the squarings.
static bool find_index(const mpz_t d, uint64_t *m) {
    mpz_t power, minus_one;
    mpz_init_set_ui(power, 2);
    mpz_init(minus_one);
    mpz_sub_ui(minus_one, d, 1);
    const uint64_t end = mpz_scan1(minus_one, 0);
    for (*m = 0; *m < end && mpz_cmp(power, minus_one) != 0; ++*m) {
        mpz_mul(power, power, power);
        mpz_mod(power, power, d);
    }
    mpz_clears(power, minus_one, NULL);
    return *m < end;
}

static bool number_of(const mpz_t q, uint64_t *m) {
    const uint64_t largest_prime_index = 4;
    return find_index(q, m) && *m > largest_prime_index;
}

static bool divides(const char *number, const mpz_t divisor, bool *answer, Error *error) {
    uint64_t m, found;
    if (!read_name(number, &m))
        return FAIL(error, ERROR_INPUT, "%s is not a Fermat number", text_excerpt(number).text);
    *answer = !mpz_cmp_ui(divisor, 1) || (find_index(divisor, &found) && found == m);
    return true;
}

static const WideFamily FAMILY = {
    .row_name = "N",
    .title = "Fermat numbers, ",
    .row_prefix = "N = ",
    .row_rule = "from 2 to 287, since q must be below 2^288",
    .is_row = is_row,
    .read_row = read_row,
    .has_depth_in_k = true,
    .open_mod_40 = MOD_40(1) | MOD_40(9) | MOD_40(17) | MOD_40(33) | MOD_40(13) | MOD_40(21) |
                   MOD_40(29) | MOD_40(37),
    .has_only_odd_k = true,
    .rows = rows,
    .first_number = first_number,
    .last_number = last_number,
    .is_number = is_number,
    .name = name,
    .read_name = read_name,
    .number_of = number_of,
};

static Job *open_job(const json_t *spec, Error *error) {
    return wide_open(&FERMAT, spec, error);
}

static json_t *parse(const char *const *words, size_t count, const Arguments *arguments,
                     Error *error) {
    return wide_parse(&FERMAT, words, count, arguments, error);
}

#define SPEC(n, k) WIDE_SPEC("fermat", n, k)

// With those of the double Mersenne search, these jobs run every shape of the kernel on a GPU. The
// factors are from the tables of fermatsearch.org. A job that expects none is tested by its
// ringers.
static const KnownJob KNOWN[] = {
    {SPEC("33", "5463561471299:5463561471307"), "46931635677864055013377", false},
    {SPEC("42", "74327396788321653:74327396788321661"), "326895348124320718380574179329", false},
    {SPEC("68", "1210895760431079:1210895760431087"), "357393347081793620781479724788482049",
     false},
    {SPEC("135", "1075441212722591:1075441212722599"),
     "46842071212744845599962218807393559947324348854918184961", false},
    {SPEC("254", "85801653:85801661"),
     "2483788281013398950069551842716895472418469388169137840250018522273911908790580543489",
     false},
    {SPEC("88", "20018578472347:20018578572347"), "6195449970597928748332522715641578258433", true},
    {SPEC("135", "88075526149:88075626149"), "3836232386548105510567872577199319351015739156856833",
     true},
    {SPEC("187", "116962935:117062935"),
     "22953190542224652377639611826608942557783370967811443134226759681", true},
    {SPEC("200", "1e15:1000000000100000"), "", true},
    {SPEC("60", "1e19:10000000000000100000"), "", true},
    {SPEC("100", "1e19:10000000000000100000"), "", true},
    {SPEC("120", "1e19:10000000000000100000"), "", true},
    {SPEC("150", "1e19:10000000000000100000"), "", true},
    {SPEC("180", "1e19:10000000000000100000"), "", true},
    {SPEC("220", "1e19:10000000000000100000"), "", true},
    // This job is long enough for the large primes to join the sieve.
    {SPEC("54", "81908e9:81911e9"), "1475547810493913550438096961537", true},
    {NULL, NULL, false},
};

static const char *const BENCH_SPECS[] = {SPEC("100", "1e15:2e15"), NULL};

static const SearchNumbers NUMBERS = {.form = "2^2^12+1", .name = name_of, .divides = divides};

const Search FERMAT = {
    .name = "fermat",
    WIDE_SEARCH(open_job, KNOWN),
    .wide_family = &FAMILY,
    .command.parse = parse,
    .command.usage = "N... --k A:B",
    .command.summary = "Prime factors k 2^N + 1 of Fermat numbers, 2^2^m + 1.",
    .command.details =
        "An N is a number from 2 to 287, or a range A:B of them, and serves every m "
        "up to N - 2. Only odd k are tried, and k must be below 2^64. " HELP_ON_RANGES,
    .command.example = "7:40 --k 1e6",
    .command.bench_specs = BENCH_SPECS,
    .numbers = &NUMBERS,
};
