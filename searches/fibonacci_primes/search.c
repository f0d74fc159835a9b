// The fibonacci-primes search's row in the table of searches, and how its findings are shown: in
// words for the terminal, and in columns for an export.
#include <stdio.h> // gmp.h declares gmp_fprintf only if this comes first.
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/fibonacci_primes/fibonacci_primes.h"

// An entry comes from a coordinator, so its text is cleaned before it goes to a terminal.
static Text shown(const json_t *string) {
    return text_excerpt(json_is_string(string) ? json_string_value(string) : "?");
}

// Nothing is printed for a composite index, since there are many and they say nothing new.
static void print_composite(FILE *file, const json_t *entry) {
    const json_t *factor = json_object_get(entry, "factor"),
                 *residue = json_object_get(entry, "residue");
    Text name = shown(json_object_get(entry, "number"));
    if (factor) fprintf(file, "%s has the factor %s\n", name.text, shown(factor).text);
    if (residue)
        fprintf(file, "%s is composite, with the residue %s\n", name.text, shown(residue).text);
}

static void print_prime(FILE *file, const json_t *entry) {
    const char *digits = json_string_value(entry);
    u128 n;
    mpz_t number;
    mpz_init(number);
    if (digits && *digits++ && number_read_decimal(&digits, &n) && n < INDEX_LIMIT)
        mpz_fib_ui(number, (unsigned long)n);
    gmp_fprintf(file, "%s = %Zd is prime\n", shown(entry).text, number);
    mpz_clear(number);
}

static void print_probable_prime(FILE *file, const json_t *entry) {
    fprintf(file, "%s is a probable prime\n", shown(entry).text);
}

static json_t *digits_of(uint64_t n) {
    mpz_t number;
    mpz_init(number);
    mpz_fib_ui(number, LESSER(n, INDEX_LIMIT));
    char *digits = malloc(mpz_sizeinbase(number, 10) + 2);
    json_t *string = digits ? json_string_nocheck(mpz_get_str(digits, 10, number)) : NULL;
    free(digits);
    mpz_clear(number);
    return string;
}

// The value of F(n) is long and easy to compute again, so the ledger does not keep it.
static json_t *tabulate(Point at, const char *list, const json_t *entry) {
    const char *verdict = !strcmp(list, LIST_PRIMES)            ? "prime"
                          : !strcmp(list, LIST_PROBABLE_PRIMES) ? "probable prime"
                                                                : "composite";
    const char *algebraic = json_string_value(json_object_get(entry, "algebraic_factor"));
    json_t *factor = algebraic && *algebraic ? digits_of(strtoull(algebraic + 1, NULL, 10))
                                             : json_incref(json_object_get(entry, "factor"));
    return json_pack("{s:I, s:o, s:s, s:o*, s:O*}", "index", (json_int_t)at.row, "value",
                     digits_of(at.row), "verdict", verdict, "factor", factor, "residue",
                     json_object_get(entry, "residue"));
}

static const Option OPTIONS[] = {{NULL, NULL, NULL}};

static const ListForm LISTS[] = {
    {LIST_COMPOSITES, "composite", print_composite, .is_routine = true},
    {.name = LIST_PRIMES, .noun = "proved prime", .print = print_prime},
    {.name = LIST_PROBABLE_PRIMES, .noun = "probable prime", .print = print_probable_prime},
    {.name = NULL},
};

static const char *const BENCH_SPECS[] = {FIBONACCI_PRIMES_SPEC("0:10000"), NULL};

const Search FIBONACCI_PRIMES = {
    .name = "fibonacci-primes",
    .jobs = &FIBONACCI_PRIMES_JOBS,
    .scan = &FIBONACCI_PRIMES_SCAN,
    .first_work = 2e8,
    .method = &CHECK_BY_REVIEW,
    .review = &FIBONACCI_PRIMES_REVIEW,
    .command = {.usage = "A:B",
                .summary = "The indices n for which F(n) is prime, or a probable prime.",
                .details = HELP_ON_RANGES,
                .example = "0:1000",
                .options = OPTIONS,
                .parse = fibonacci_primes_parse,
                .bench_specs = BENCH_SPECS},
    .display = {.work_unit = "products", .row_name = "index", .lists = LISTS, .tabulate = tabulate},
};
