// `divvy check` says whether one number divides another. It uses GMP alone, and no kernel.
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/output/report.h"
#include "common/math/number.h"
#include "searches/names.h"

static const Option OPTIONS[] = {OPTION_JSON, OPTIONS_END};

static bool print_json(const NumberName *name, const mpz_t divisor, bool divides, Error *error) {
    char *digits = mpz_get_str(NULL, 10, divisor);
    json_t *answer = json_pack("{s:s, s:s, s:s, s:b}", "search", name->search->name, "number",
                               name->text, "divisor", digits, "divides", divides);
    free(digits);
    if (!answer) return FAIL_MEMORY(error);
    report_print_json(answer);
    json_decref(answer);
    return true;
}

// The number is shown as it was typed.
static void print_words(const NumberName *name, Text typed, const mpz_t divisor, bool divides) {
    const SearchNumbers *numbers = name->search->numbers;
    gmp_printf("%Zd %s %s", divisor, divides ? "divides" : "does not divide", typed.text);
    if (numbers->kind && !divides) printf(", %s", numbers->kind);
    putchar('\n');
    fflush(stdout);
    if (numbers->kind)
        fprintf(stderr, "%s is read as %s. %s\n", typed.text, numbers->kind,
                numbers->other_reading);
}

static bool run(Context *context, Error *error) {
    const char *typed = context->arguments.words[0];
    NumberName name = {0};
    mpz_t divisor;
    mpz_init(divisor);
    bool divides = false;
    bool ok = number_parse(divisor, context->arguments.words[1], "divisor", error) &&
              (mpz_sgn(divisor) || FAIL(error, ERROR_INPUT, "the divisor must not be 0")) &&
              number_name_read(&name, context->searches, typed, error) &&
              name.search->numbers->divides(name.text, divisor, &divides, error);
    if (ok && arguments_has(&context->arguments, "json"))
        ok = print_json(&name, divisor, divides, error);
    else if (ok)
        print_words(&name, text_excerpt(typed), divisor, divides);
    if (ok && !divides) context->exit_status = EXIT_FAILED;
    if (!ok && error->kind == ERROR_SYSTEM) context->exit_status = EXIT_UNDECIDED;
    number_name_clear(&name);
    mpz_clear(divisor);
    return ok;
}

const Command COMMAND_CHECK = {
    .name = "check",
    .usage = "NUMBER DIVISOR",
    .summary = "Test one divisor of any size. Exits with 1 if it does not divide.",
    .example = "M67 193707721",
    .options = OPTIONS,
    .least_words = 2,
    .most_words = 2,
    .run = run,
};
