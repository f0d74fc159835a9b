// One line of worktodo.txt.
#include "gimps/assignment.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "common/math/primes.h"

enum { ID_LENGTH = 32, MOST_FIELDS = 4, HIGHEST_LEVEL = 128, MOST_KNOWN_BYTES = 1200 };

#define FORM "Factor=[ID,]EXPONENT,LO,HI"

// A part of the line.
typedef struct {
    const char *begin, *end;
} Piece;

static size_t length_of(Piece piece) {
    return (size_t)(piece.end - piece.begin);
}

static Piece trimmed(Piece piece) {
    textfile_trim(&piece.begin, &piece.end);
    return piece;
}

static Text shown(Piece piece) {
    return text_excerpt(text_of("%.*s", (int)LESSER(length_of(piece), 100), piece.begin).text);
}

static const char *find(Piece piece, const char *text) {
    const char *found = memmem(piece.begin, length_of(piece), text, strlen(text));
    return found ? found : piece.end;
}

// Moves past `start` and the blanks after it, if the piece begins with that in any letter case.
static bool skip(Piece *piece, const char *start) {
    size_t length = strlen(start);
    if (length_of(*piece) < length || strncasecmp(piece->begin, start, length) != 0) return false;
    *piece = trimmed((Piece){piece->begin + length, piece->end});
    return true;
}

static bool is_word(Piece piece, const char *word) {
    return skip(&piece, word) && !length_of(piece);
}

static bool consists_of(Piece piece, const char *letters) {
    return length_of(piece) && strspn(piece.begin, letters) >= length_of(piece);
}

// Takes the text up to the next comma off `rest`, and the comma.
static Piece next_field(Piece *rest) {
    Piece field = {rest->begin, find(*rest, ",")};
    rest->begin = field.end + (field.end < rest->end);
    return field;
}

static bool is_id(Piece key) {
    return length_of(key) == ID_LENGTH && consists_of(key, "0123456789ABCDEFabcdef");
}

// "#" and ";" may be part of a key, so they begin a comment only after the first comma.
static Piece without_comment(Piece rest) {
    rest.end = find(rest, "//");
    rest.end = find(rest, "\\\\");
    rest.end = find((Piece){find(rest, ","), rest.end}, "#");
    rest.end = find((Piece){find(rest, ","), rest.end}, ";");
    return trimmed(rest);
}

static bool read_number(Piece field, const char *what, u128 most, u128 *value, Error *error) {
    Piece digits = field;
    skip(&digits, "+");
    if (!consists_of(digits, "0123456789"))
        return FAIL(error, ERROR_INPUT, "the %s '%s' is not a whole number", what,
                    shown(field).text);
    return (number_read_decimal(&digits.begin, value) && *value <= most) ||
           FAIL(error, ERROR_INPUT, "the %s %s is too large: it may be %s at most", what,
                shown(field).text, number_text(most).text);
}

static bool read_levels(Levels *levels, const Piece fields[3], Error *error) {
    Piece exponent = trimmed(fields[0]);
    skip(&exponent, "M");
    u128 p, lo, hi;
    if (!read_number(exponent, "exponent", INT64_MAX, &p, error) ||
        !read_number(trimmed(fields[1]), "first bit level", HIGHEST_LEVEL, &lo, error) ||
        !read_number(trimmed(fields[2]), "last bit level", HIGHEST_LEVEL, &hi, error))
        return false;
    *levels = (Levels){(uint64_t)p, (unsigned)lo, (unsigned)hi};
    if (!prime_test(p))
        return FAIL(error, ERROR_INPUT, "the exponent %" PRIu64 " is not prime", levels->p);
    if (!lo) return FAIL(error, ERROR_INPUT, "bit levels start at 1, not 0");
    return lo < hi || FAIL(error, ERROR_INPUT, "the last bit level, %u, is not above the first, %u",
                           levels->hi, levels->lo);
}

bool assignment_has_factor(const Assignment *assignment, const char *factor) {
    mpz_t divisor, power;
    mpz_init(divisor);
    mpz_init_set_ui(power, 2);
    bool is_number = mpz_set_str(divisor, factor, 10) == 0 && mpz_cmp_ui(divisor, 1) > 0;
    if (is_number) mpz_powm_ui(power, power, assignment->levels.p, divisor);
    bool divides = is_number && mpz_cmp_ui(power, 1) == 0;
    mpz_clears(divisor, power, NULL);
    return divides;
}

bool factor_is_among(const char *factor, const json_t *list) {
    mpz_t divisor, member;
    mpz_init_set_str(divisor, factor, 10);
    mpz_init(member);
    bool found = false;
    for (size_t i = 0; !found && i < json_array_size(list); i++) {
        const char *text = json_string_value(json_array_get(list, i));
        found = text && mpz_set_str(member, text, 10) == 0 && mpz_divisible_p(member, divisor);
    }
    mpz_clears(divisor, member, NULL);
    return found;
}

// Takes over `factor`. With no leading zeros, the longer of two numbers is the larger.
static bool insert_in_order(json_t *list, json_t *factor) {
    size_t place = 0;
    int order = 1;
    for (const json_t *other; (other = json_array_get(list, place)); place++) {
        order = (int)json_string_length(factor) - (int)json_string_length(other);
        if (!order) order = strcmp(json_string_value(factor), json_string_value(other));
        if (order <= 0) break;
    }
    if (!order) return json_decref(factor), true;
    return json_array_insert_new(list, place, factor) == 0;
}

static bool add_known(Assignment *assignment, Piece digits, Error *error) {
    if (!consists_of(digits, "0123456789"))
        return FAIL(error, ERROR_INPUT, "the known factor '%s' is not a whole number",
                    shown(digits).text);
    while (length_of(digits) > 1 && *digits.begin == '0') digits.begin++;
    json_t *factor = json_stringn(digits.begin, length_of(digits));
    if (!factor) return FAIL_MEMORY(error);
    if (!assignment_has_factor(assignment, json_string_value(factor))) {
        json_decref(factor);
        return FAIL(error, ERROR_INPUT, "%s is not a factor of M%" PRIu64, shown(digits).text,
                    assignment->levels.p);
    }
    if (!assignment->known) assignment->known = json_array();
    return insert_in_order(assignment->known, factor) || FAIL_MEMORY(error);
}

// Word processors curl the quotation marks.
static const char *const QUOTES[] = {"\"", "\xe2\x80\x9c", "\xe2\x80\x9d"};

static const char *find_quote(Piece piece) {
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) piece.end = find(piece, QUOTES[i]);
    return piece.end;
}

static bool skip_quote(Piece *piece) {
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++)
        if (skip(piece, QUOTES[i])) return true;
    return false;
}

// The list goes into the result line, which a server may refuse if it is over 2,000 characters.
static bool read_known(Assignment *assignment, Piece quoted, Error *error) {
    if (!skip_quote(&quoted)) return true;
    Piece list = {quoted.begin, find_quote(quoted)}, rest = {list.end, quoted.end};
    if (!skip_quote(&rest) || (length_of(rest) && !consists_of(rest, ", \t")))
        return FAIL(error, ERROR_INPUT, "known factors go last, between two quotation marks");
    if (length_of(list) > MOST_KNOWN_BYTES)
        return FAIL(error, ERROR_INPUT, "the list of known factors is over %d characters",
                    MOST_KNOWN_BYTES);
    while (length_of(list)) {
        Piece digits = trimmed(next_field(&list));
        if (length_of(digits) && !add_known(assignment, digits, error)) return false;
    }
    return true;
}

static bool stands_for_no_id(Piece key) {
    return is_word(key, "N/A") || is_word(key, "0");
}

static LineKind read_key(Assignment *assignment, Piece field, Error *remark) {
    Piece key = trimmed(field);
    if (is_id(key)) memcpy(assignment->id, key.begin, ID_LENGTH);
    if (!is_id(key) && !stands_for_no_id(key))
        error_set(remark, ERROR_INPUT,
                  "'%s' is not an assignment id of 32 hexadecimal digits, so the result will have "
                  "none",
                  shown(key).text);
    else if (key.end != field.end)
        error_set(remark, ERROR_INPUT, "AutoPrimeNet refuses the blank after the assignment id");
    else
        return LINE_GOOD;
    return LINE_ODD;
}

static LineKind read_job(Assignment *assignment, Piece job, const TextLine *line, Error *remark) {
    Piece quoted = {find_quote((Piece){find(job, ","), job.end}), job.end},
          rest = trimmed((Piece){job.begin, quoted.begin}), fields[MOST_FIELDS];
    size_t count = 0;
    for (; length_of(rest) && !consists_of(rest, ", \t") && count <= MOST_FIELDS; count++)
        fields[LESSER(count, MOST_FIELDS - 1)] = next_field(&rest);
    bool has_key = count == MOST_FIELDS ||
                   (count && (is_id(trimmed(fields[0])) || stands_for_no_id(trimmed(fields[0]))));
    if (count - has_key != 3) {
        error_set(remark, ERROR_INPUT, "%s: the form is " FORM,
                  count - has_key == 2 ? "it gives one bit level, as old versions of Prime95 did"
                  : count > 3          ? "it has too many commas"
                                       : "it has too few commas");
        return LINE_BAD;
    }
    if (!read_levels(&assignment->levels, fields + has_key, remark) ||
        !read_known(assignment, quoted, remark))
        return LINE_BAD;
    Piece lo = trimmed(fields[has_key + 1]);
    assignment->lo_begin = (size_t)(lo.begin - line->begin);
    assignment->lo_end = (size_t)(lo.end - line->begin);
    return has_key ? read_key(assignment, fields[0], remark) : LINE_GOOD;
}

LineKind assignment_read(Assignment *assignment, const TextLine *line, Error *remark) {
    *assignment = (Assignment){0};
    Piece rest = {line->content, line->content + line->length};
    if (memchr(line->content, '\0', line->length)) {
        error_set(remark, ERROR_INPUT, "it holds NUL bytes: save the whole file as UTF-8");
        return LINE_BAD;
    }
    if (!line->length || strchr("#;[", *rest.begin) || skip(&rest, "//") || skip(&rest, "\\\\"))
        return LINE_QUIET;
    if (!skip(&rest, "Factor") || !skip(&rest, "=")) return LINE_FOREIGN;
    return read_job(assignment, without_comment(rest), line, remark);
}

void assignment_clear(Assignment *assignment) {
    json_decref(assignment->known);
    assignment->known = NULL;
}
