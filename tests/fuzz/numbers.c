// Fuzzes the reading of numbers. What is read must print and read again as the same number.
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size);
    mpz_t first, second;
    mpz_inits(first, second, NULL);
    Error error;
    u128 value, again;
    if (number_parse_within(&value, text, "n", 0, u128_ones(128), &error) &&
        !(number_parse_within(&again, number_text(value).text, "n", value, value, &error) &&
          number_parse_signed(first, text, "n", &error) && number_from_mpz(first) == value))
        abort();
    if (number_parse_signed_range(first, second, text, "n", &error) && mpz_cmp(first, second) >= 0)
        abort();
    if (number_parse_range(first, second, text, "n", &error) && mpz_sgn(first) < 0) abort();
    mpz_clears(first, second, NULL);
    free(text);
    return 0;
}
