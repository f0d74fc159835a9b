// Reads one entry of a matrix in a text file, at its exact value. It may be written as -12,
// 1,234,567, 0.125, 0,125, 1.5e-3 or 2/3.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "searches/determinant/read.h"

enum { PLAIN_DIGITS = 18, MOST_DIGITS = MOST_BITS / 3 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static size_t digits_at(const char *at, const char *end) {
    size_t count = 0;
    while (at + count < end && is_digit(at[count])) count++;
    return count;
}

static bool take_sign(Slice *text) {
    bool is_minus = text->begin < text->end && *text->begin == '-';
    text->begin += is_minus || (text->begin < text->end && *text->begin == '+');
    return is_minus;
}

// Reads a text that is only digits, and few enough of them to fit 64 bits.
static bool read_plain(Slice text, int64_t *value) {
    if (text.begin == text.end || text.end - text.begin > PLAIN_DIGITS) return false;
    for (*value = 0; text.begin < text.end; text.begin++) {
        if (!is_digit(*text.begin)) return false;
        *value = 10 * *value + (*text.begin - '0');
    }
    return true;
}

static bool is_not_finite(Slice text) {
    static const char *const names[] = {"nan", "inf", "infinity", "na", "n/a", "\u221e"};
    size_t length = (size_t)(text.end - text.begin);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (length == strlen(names[i]) && !strncasecmp(text.begin, names[i], length)) return true;
    // This is a spreadsheet's error.
    return length > 1 && *text.begin == '#' && text.begin[1] >= 'A';
}

// The decimal mark is the last point or comma, unless that character is repeated. If it stands
// alone before three digits, it could as well mark thousands, so the choice is a guess.
static void detect_mark(MatrixEntry *entry, Slice text, bool has_exponent) {
    const char *last = NULL;
    for (const char *at = text.begin; at < text.end; at++)
        if (*at == '.' || *at == ',') last = at;
    if (!last) return;
    size_t before = (size_t)(last - text.begin);
    bool is_repeated = memchr(text.begin, *last, before);
    entry->mark = (*last == '.') != is_repeated ? MARK_POINT : MARK_COMMA;
    entry->is_guess = !has_exponent && text.end - last == 4 && before >= 1 && before <= 3 &&
                      digits_at(text.begin, last) == before && *text.begin != '0';
}

// Copies the digits, and counts those after the decimal mark. Any other mark must stand before a
// group of three digits.
static bool copy_digits(Slice text, DecimalMark mark, char *to, int64_t *decimals) {
    const char *at = text.begin, *start = to;
    size_t first = digits_at(at, text.end);
    to = mempcpy(to, at, first), at += first;
    while (at < text.end && *at != (char)mark) {
        if (!strchr(".,' _", *at) || !first || first > 3 || *text.begin == '0' ||
            digits_at(++at, text.end) != 3)
            return false;
        to = mempcpy(to, at, 3), at += 3;
    }
    at += at < text.end;
    size_t after = digits_at(at, text.end);
    to = mempcpy(to, at, after);
    *to = '\0', *decimals = (int64_t)after;
    return at + after == text.end && to > start;
}

// Fortran writes its exponents with a D.
static bool take_exponent(Slice *text, int64_t *exponent) {
    const char *at = text->begin;
    while (at < text->end && !strchr("eEdD", *at)) at++;
    Slice digits = {at + (at < text->end), text->end};
    bool has_one = at < text->end, is_minus = take_sign(&digits);
    text->end = at, *exponent = 0;
    if (has_one && !read_plain(digits, exponent)) return false;
    if (is_minus) *exponent = -*exponent;
    return true;
}

static EntryKind read_decimal(MatrixEntry *entry, Slice text, DecimalMark mark, char *digits) {
    const char *end = text.end;
    int64_t exponent, decimals;
    if (!take_exponent(&text, &exponent)) return ENTRY_OTHER;
    if (!mark) detect_mark(entry, text, text.end < end), mark = entry->mark;
    if (!copy_digits(text, mark, digits, &decimals)) return ENTRY_OTHER;
    exponent -= decimals;
    if (strlen(digits) > MOST_DIGITS || llabs(exponent) > MOST_DIGITS) return ENTRY_TOO_LONG;
    mpz_ptr above = mpq_numref(entry->fraction), below = mpq_denref(entry->fraction);
    mpz_set_str(above, digits, 10);
    mpz_ui_pow_ui(below, 10, (unsigned long)llabs(exponent));
    if (exponent > 0) mpz_mul(above, above, below), mpz_set_ui(below, 1);
    return ENTRY_NUMBER;
}

static EntryKind read_ratio(MatrixEntry *entry, Slice text, char *digits) {
    size_t length = (size_t)(text.end - text.begin), above = digits_at(text.begin, text.end);
    if (!above || text.begin[above] != '/' ||
        above + 1 + digits_at(text.begin + above + 1, text.end) != length)
        return ENTRY_OTHER;
    if (length > MOST_DIGITS) return ENTRY_TOO_LONG;
    *(char *)mempcpy(digits, text.begin, length) = '\0';
    if (mpq_set_str(entry->fraction, digits, 10) != 0) return ENTRY_OTHER;
    return mpz_sgn(mpq_denref(entry->fraction)) ? ENTRY_NUMBER : ENTRY_NOT_FINITE;
}

void entry_read(MatrixEntry *entry, Slice text, DecimalMark mark) {
    bool is_minus = take_sign(&text);
    entry->mark = MARK_UNKNOWN, entry->is_guess = false;
    entry->is_plain = read_plain(text, &entry->plain);
    entry->kind = entry->is_plain ? ENTRY_NUMBER : ENTRY_NOT_FINITE;
    if (entry->is_plain && is_minus) entry->plain = -entry->plain;
    if (entry->is_plain || is_not_finite(text)) return;
    size_t length = (size_t)(text.end - text.begin);
    char *digits = malloc(length + 1);
    entry->kind = !digits                           ? ENTRY_TOO_LONG
                  : memchr(text.begin, '/', length) ? read_ratio(entry, text, digits)
                                                    : read_decimal(entry, text, mark, digits);
    free(digits);
    if (entry->kind != ENTRY_NUMBER) return;
    mpq_canonicalize(entry->fraction);
    if (is_minus) mpq_neg(entry->fraction, entry->fraction);
}

mpq_ptr entry_as_fraction(MatrixEntry *entry) {
    if (entry->is_plain) mpq_set_si(entry->fraction, entry->plain, 1);
    entry->is_plain = false;
    return entry->fraction;
}

bool entry_pack(const MatrixEntry *entry, Slice text, Packer *packer, Error *error) {
    static const char *const faults[] = {
        [ENTRY_NOT_FINITE] = "is not a finite number",
        [ENTRY_TOO_LONG] = "has over 315,000 digits, which is the limit",
        [ENTRY_OTHER] = "is not a number",
    };
    if (entry->kind == ENTRY_NUMBER)
        return entry->is_plain ? packer_add(packer, entry->plain, error)
                               : packer_add_fraction(packer, entry->fraction, error);
    if (text.begin == text.end)
        return FAIL(error, ERROR_INPUT, "an entry is empty (write 0 for zero)");
    return FAIL(error, ERROR_INPUT, "'%s' %s", slice_excerpt(text).text, faults[entry->kind]);
}
