// `divvy order` prints the order of 2 modulo a number, which says which Mersenne numbers it
// divides.
#include <stdio.h>

#include "cli/command.h"
#include "common/math/number.h"
#include "common/math/order.h"

static bool run(Context *context, Error *error) {
    const char *word = context->arguments.words[0];
    mpz_t number, order;
    mpz_inits(number, order, NULL);
    bool ok = number_parse(number, word, "the number", error) &&
              (mpz_odd_p(number) ||
               FAIL(error, ERROR_INPUT, "%s is even, so it divides no Mersenne number",
                    text_excerpt(word).text)) &&
              order_of_two(order, number, error);
    if (ok) {
        gmp_printf("%Zd\n", order);
        fflush(stdout);
        gmp_fprintf(stderr, "%Zd divides M%Zd, and M(n) only where n is a multiple of %Zd.\n",
                    number, order, order);
    }
    mpz_clears(number, order, NULL);
    return ok;
}

const Command COMMAND_ORDER = {
    .name = "order",
    .usage = "NUMBER",
    .summary = "Print the first n for which an odd number divides 2^n - 1.",
    .example = "193707721",
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
