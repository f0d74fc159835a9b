// Parses whole numbers in the forms that people type, and converts them among plain decimal digits,
// 128-bit integers and GMP's.
#include "common/math/number.h"

#include <stdlib.h>
#include <string.h>

// This limit keeps a slip such as 10^10^10 or 1e99999999999 from eating the memory.
enum { LARGEST_POWER_BITS = 1 << 24 };

static const char DIGITS[] = "0123456789";
static const char SUFFIXES[] = "kKMGT";
static const unsigned SUFFIX_ZEROS[] = {3, 3, 6, 9, 12};
static const char *const NOT_A_NUMBER =
    "is not a whole number (write 1000000, 1,000,000, 1M, 1e6, 10^6 or 2^20)";

// Each of these readers moves `*text` past what it read. It returns NULL, or words for what is
// wrong.
static const char *read_digits(mpz_t value, const char **text) {
    const char *at = *text;
    size_t first = strspn(at, DIGITS), used = 0;
    if (!first) return NOT_A_NUMBER;
    char *digits = malloc(strlen(at) + 1);
    if (!digits) return "is too long";
    const char *fault = NULL;
    for (size_t group = first;; group = strspn(++at, DIGITS)) {
        if (!group) fault = NOT_A_NUMBER;
        if (used && at[-1] == ',' && (group != 3 || first > 3))
            fault = "has a comma that does not mark thousands";
        memcpy(digits + used, at, group);
        used += group;
        at += group;
        if (fault || (*at != ',' && *at != '_')) break;
    }
    digits[used] = '\0';
    if (!fault) mpz_set_str(value, digits, 10);
    free(digits);
    *text = at;
    return fault;
}

static const char *read_power(mpz_t power, const mpz_t base, const char **text) {
    const char *fault = read_digits(power, text);
    if (fault) return fault;
    if (mpz_cmp_ui(power, LARGEST_POWER_BITS / mpz_sizeinbase(base, 2)) > 0) return "is too large";
    mpz_pow_ui(power, base, mpz_get_ui(power));
    return NULL;
}

// Reads the ".5e9", "e9", ".5G" or "G" that follows the whole part, which is in `value`.
static const char *read_scientific(mpz_t value, const char **text) {
    mpz_t scale, power;
    mpz_init_set_ui(scale, 10);
    mpz_init(power);
    unsigned long decimals = 0;
    if (**text == '.')
        for (++*text; **text >= '0' && **text <= '9'; ++*text, decimals++) {
            mpz_mul_ui(value, value, 10);
            mpz_add_ui(value, value, (unsigned long)(**text - '0'));
        }
    const char *fault = NOT_A_NUMBER;
    if (**text == 'e' || **text == 'E') {
        *text += (*text)[1] == '+' ? 2 : 1;
        fault = read_power(power, scale, text);
    } else if (**text && strchr(SUFFIXES, **text)) {
        mpz_ui_pow_ui(power, 10, SUFFIX_ZEROS[strchr(SUFFIXES, *(*text)++) - SUFFIXES]);
        fault = NULL;
    }
    if (!fault) {
        mpz_mul(value, value, power);
        mpz_ui_pow_ui(scale, 10, decimals);
        mpz_tdiv_qr(value, power, value, scale);
        if (mpz_sgn(power)) fault = NOT_A_NUMBER;
    }
    mpz_clears(scale, power, NULL);
    return fault;
}

static const char *read_term(mpz_t value, const char **text) {
    const char *fault = read_digits(value, text);
    if (fault || !**text) return fault;
    if (strchr(".eE", **text) || strchr(SUFFIXES, **text)) return read_scientific(value, text);
    if (**text != '^') return NULL;
    ++*text;
    mpz_t base;
    mpz_init_set(base, value);
    fault = read_power(value, base, text);
    mpz_clear(base);
    return fault;
}

// Returns the length of the sign at `text`, or 0. Typeset text has U+2212 for a minus.
static size_t read_sign(const char *text, bool *is_minus) {
    *is_minus = *text != '+';
    return *text == '+' || *text == '-' ? 1 : !strncmp(text, "\u2212", 3) ? 3 : 0;
}

static const char *read_number(mpz_t value, const char *text, bool is_signed) {
    const char *const blanks = " \t\r\n";
    text += strspn(text, blanks);
    bool is_minus;
    size_t sign = read_sign(text, &is_minus);
    if (sign && !is_signed) return is_minus ? "is negative" : NOT_A_NUMBER;
    text += sign;
    text += strspn(text, blanks);
    const char *fault = read_term(value, &text);
    if (sign && is_minus) mpz_neg(value, value);
    if (!fault && (sign = read_sign(text, &is_minus))) {
        text += sign;
        mpz_t term;
        mpz_init(term);
        fault = read_term(term, &text);
        (is_minus ? mpz_sub : mpz_add)(value, value, term);
        mpz_clear(term);
        if (!fault && !is_signed && mpz_sgn(value) < 0)
            fault = "is negative (a range is written A:B)";
    }
    return !fault && text[strspn(text, blanks)] ? NOT_A_NUMBER : fault;
}

static bool parse(mpz_t value, const char *text, bool is_signed, const char *what, Error *error) {
    const char *fault = read_number(value, text, is_signed);
    return !fault || FAIL(error, ERROR_INPUT, "%s '%s' %s", what, text_excerpt(text).text, fault);
}

bool number_parse(mpz_t value, const char *text, const char *what, Error *error) {
    return parse(value, text, false, what, error);
}

bool number_parse_signed(mpz_t value, const char *text, const char *what, Error *error) {
    return parse(value, text, true, what, error);
}

size_t number_sign_length(const char *text) {
    bool is_minus;
    return read_sign(text, &is_minus);
}

bool number_parse_within(u128 *value, const char *text, const char *what, u128 least, u128 most,
                         Error *error) {
    mpz_t parsed;
    mpz_init(parsed);
    bool ok = number_parse(parsed, text, what, error);
    *value = number_from_mpz(parsed);
    if (ok && (mpz_sizeinbase(parsed, 2) > 128 || *value < least || *value > most))
        ok = FAIL(error, ERROR_INPUT, "%s must be from %s to %s, not %s", what,
                  number_text(least).text, number_text(most).text, text_excerpt(text).text);
    mpz_clear(parsed);
    return ok;
}

static bool parse_range(mpz_t begin, mpz_t end, const char *text, bool is_signed, const char *what,
                        Error *error) {
    const char *colon = strchr(text, ':');
    Text shown = text_excerpt(text);
    if (!colon && !is_signed && !read_number(end, text, false)) {
        mpz_set_ui(begin, 0);
        return mpz_sgn(end) || FAIL(error, ERROR_INPUT, "%s %s is empty", what, shown.text);
    }
    if (!colon || colon == text || !colon[1] || strchr(colon + 1, ':'))
        return FAIL(error, ERROR_INPUT, "%s '%s' is not a range: write A:B", what, shown.text);
    char *first = strndup(text, (size_t)(colon - text));
    if (!first) return FAIL_MEMORY(error);
    bool ok = parse(begin, first, is_signed, what, error) &&
              parse(end, colon + 1, is_signed, what, error);
    free(first);
    if (!ok || mpz_cmp(begin, end) < 0) return ok;
    return FAIL(error, ERROR_INPUT, "%s %s is %s", what, shown.text,
                mpz_cmp(begin, end) ? "reversed: the smaller end comes first"
                                    : "empty: a range A:B stops short of B");
}

bool number_parse_range(mpz_t begin, mpz_t end, const char *text, const char *what, Error *error) {
    return parse_range(begin, end, text, false, what, error);
}

bool number_parse_signed_range(mpz_t begin, mpz_t end, const char *text, const char *what,
                               Error *error) {
    return parse_range(begin, end, text, true, what, error);
}

bool number_read_decimal(const char **text, u128 *value) {
    const char *start = *text, *at = start;
    uint64_t head = 0; // Up to 19 digits cannot overflow this.
    for (; at - start < 19 && *at >= '0' && *at <= '9'; at++)
        head = 10 * head + (uint64_t)(*at - '0');
    for (*value = head, *text = at; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    return *text > start;
}

// Every hit of every result passes through here, so it avoids printf and 128-bit division.
char *number_write(char *to, u128 value) {
    char digits[40], *end = digits + sizeof digits, *at = end;
    for (; value > UINT64_MAX; value /= 10) *--at = DIGITS[value % 10];
    uint64_t rest = (uint64_t)value;
    do *--at = DIGITS[rest % 10];
    while (rest /= 10);
    while (at < end) *to++ = *at++;
    return to;
}

Text number_text(u128 value) {
    Text text;
    *number_write(text.text, value) = '\0';
    return text;
}

void number_to_mpz(mpz_t to, u128 value) {
    mpz_import(to, 1, 1, sizeof value, 0, 0, &value);
}

u128 number_from_mpz(const mpz_t value) {
    _Static_assert(GMP_NUMB_BITS == 64, "divvy needs a 64-bit machine");
    return (u128)mpz_getlimbn(value, 1) << 64 | mpz_getlimbn(value, 0);
}
