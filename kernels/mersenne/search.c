// The Mersenne search's row in the table.
#include <ctype.h>

#include "common/number.h"
#include "kernels/mersenne/mersenne.h"
#include "kernels/progression/job.h"

// The exponent may be composite, and of any size.
static bool divides(const char *number, const mpz_t divisor, bool *answer, Error *error) {
    if (toupper((unsigned char)number[0]) != 'M')
        return FAIL(error, ERROR_MISSING, "not a Mersenne number");
    mpz_t exponent, power;
    mpz_init(exponent);
    mpz_init_set_ui(power, 2);
    bool ok = number_parse(exponent, number + 1, "exponent", error);
    if (ok) {
        mpz_powm(power, power, exponent, divisor);
        mpz_sub_ui(power, power, 1);
        *answer = mpz_divisible_p(power, divisor);
    }
    mpz_clears(exponent, power, NULL);
    return ok;
}

static const char *const BENCH_SPECS[] = {
    "{\"search\": \"mersenne\", \"exponents\": [\"140000041\"], \"bits\": \"75:76\"}",
    NULL,
};

const Search MERSENNE = {
    .name = "mersenne",
    .usage = "EXPONENT... (--bits A:B | --k A:B) [--stop-after-factor]",
    .summary =
        "Prime factors q = 2kp + 1 of 2^p - 1. An EXPONENT is a prime, or a range A:B of them.",
    .options = PROGRESSION_OPTIONS,
    .parse = progression_parse,
    .divides = divides,
    .number_form = "M67 for 2^67 - 1",
    .work_unit = "k",
    .first_work = 3e7,
    .bench_specs = BENCH_SPECS,
    .host = &MERSENNE_HOST,
    .scan = &MERSENNE_SCAN,
};
