// `divvy check` says whether one number divides another. It uses GMP alone, and no kernel.
#include <stdio.h>

#include "cli/command.h"
#include "common/math/number.h"

static bool ask_searches(SearchTable searches, const char *number, const mpz_t divisor,
                         bool *divides, Error *error) {
    Text forms = {""};
    for (size_t i = 0; i < searches.count; i++) {
        const Search *search = searches.items[i];
        if (!search->numbers) continue;
        if (search->numbers->divides(number, divisor, divides, error)) return true;
        if (error->kind != ERROR_MISSING) return false;
        forms = text_of("%s%s%s", forms.text, *forms.text ? "; " : "", search->numbers->form);
    }
    return FAIL(error, ERROR_INPUT, "'%s' is not a number that divvy searches: write %s",
                text_excerpt(number).text, forms.text);
}

static bool run(Context *context, Error *error) {
    const char *number = context->arguments.words[0];
    mpz_t divisor;
    mpz_init(divisor);
    bool divides = false;
    bool ok = number_parse(divisor, context->arguments.words[1], "divisor", error) &&
              (mpz_sgn(divisor) || FAIL(error, ERROR_INPUT, "the divisor must not be 0")) &&
              ask_searches(context->searches, number, divisor, &divides, error);
    if (ok)
        gmp_printf("%Zd %s %s\n", divisor, divides ? "divides" : "does not divide",
                   text_excerpt(number).text);
    if (ok && !divides) context->exit_status = EXIT_FAILED;
    if (!ok && error->kind == ERROR_SYSTEM) context->exit_status = EXIT_UNDECIDED;
    mpz_clear(divisor);
    return ok;
}

const Command COMMAND_CHECK = {
    .name = "check",
    .usage = "NUMBER DIVISOR",
    .summary = "Test one divisor of any size, as in: check M67 193707721. Exits with 1 if not.",
    .least_words = 2,
    .most_words = 2,
    .run = run,
};
