// Parses one line of worktodo.txt. People type and paste these lines, so the parser allows for
// blanks, comments and curled quotation marks, and says what is wrong with a line that it refuses.
#include "gimps/assignment.h"

#include <inttypes.h>
#include <string.h>

#include "common/math/number.h"
#include "common/math/primes.h"

enum { ID_LENGTH = 32, MOST_FIELDS = 4, HIGHEST_LEVEL = 128, MOST_KNOWN_BYTES = 1200 };

#define FORM "Factor=[ID,]EXPONENT,LO,HI"

static size_t length_of(Slice slice) {
    return (size_t)(slice.end - slice.begin);
}

static const char *find(Slice slice, const char *text) {
    const char *found = memmem(slice.begin, length_of(slice), text, strlen(text));
    return found ? found : slice.end;
}

// Moves past `start` and the blanks after it, if the slice begins with that in any letter case.
static bool skip(Slice *slice, const char *start) {
    size_t length = strlen(start);
    if (length_of(*slice) < length || strncasecmp(slice->begin, start, length) != 0) return false;
    *slice = slice_trim((Slice){slice->begin + length, slice->end});
    return true;
}

static bool is_word(Slice slice, const char *word) {
    return skip(&slice, word) && !length_of(slice);
}

static bool consists_of(Slice slice, const char *letters) {
    return length_of(slice) && strspn(slice.begin, letters) >= length_of(slice);
}

// Returns the text up to the next comma, and takes both off `rest`.
static Slice next_field(Slice *rest) {
    Slice field = {rest->begin, find(*rest, ",")};
    rest->begin = field.end + (field.end < rest->end);
    return field;
}

static bool is_id(Slice key) {
    return length_of(key) == ID_LENGTH && consists_of(key, "0123456789ABCDEFabcdef");
}

// "#" and ";" may be part of a key, so they begin a comment only after the first comma.
static Slice without_comment(Slice rest) {
    rest.end = find(rest, "//");
    rest.end = find(rest, "\\\\");
    rest.end = find((Slice){find(rest, ","), rest.end}, "#");
    rest.end = find((Slice){find(rest, ","), rest.end}, ";");
    return slice_trim(rest);
}

static bool read_number(Slice field, const char *what, u128 most, u128 *value, Error *error) {
    Slice digits = field;
    skip(&digits, "+");
    if (!consists_of(digits, "0123456789"))
        return FAIL(error, ERROR_INPUT, "the %s '%s' is not a whole number", what,
                    slice_excerpt(field).text);
    return (number_read_decimal(&digits.begin, value) && *value <= most) ||
           FAIL(error, ERROR_INPUT, "the %s %s is too large: it may be %s at most", what,
                slice_excerpt(field).text, number_text(most).text);
}

static bool read_levels(Levels *levels, const Slice fields[3], Error *error) {
    Slice exponent = slice_trim(fields[0]);
    skip(&exponent, "M");
    u128 p, lo, hi;
    if (!read_number(exponent, "exponent", INT64_MAX, &p, error) ||
        !read_number(slice_trim(fields[1]), "first bit level", HIGHEST_LEVEL, &lo, error) ||
        !read_number(slice_trim(fields[2]), "last bit level", HIGHEST_LEVEL, &hi, error))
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

// Inserts `factor` unless it is there, and takes it over. With no leading zeros, the longer of two
// numbers is the larger.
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

static bool add_known(Assignment *assignment, Slice digits, Error *error) {
    if (!consists_of(digits, "0123456789"))
        return FAIL(error, ERROR_INPUT, "the known factor '%s' is not a whole number",
                    slice_excerpt(digits).text);
    while (length_of(digits) > 1 && *digits.begin == '0') digits.begin++;
    json_t *factor = json_stringn(digits.begin, length_of(digits));
    if (!factor) return FAIL_MEMORY(error);
    if (!assignment_has_factor(assignment, json_string_value(factor))) {
        json_decref(factor);
        return FAIL(error, ERROR_INPUT, "%s is not a factor of M%" PRIu64,
                    slice_excerpt(digits).text, assignment->levels.p);
    }
    if (!assignment->known) assignment->known = json_array();
    return insert_in_order(assignment->known, factor) || FAIL_MEMORY(error);
}

// Word processors curl the quotation marks.
static const char *const QUOTES[] = {"\"", "\xe2\x80\x9c", "\xe2\x80\x9d"};

static const char *find_quote(Slice slice) {
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) slice.end = find(slice, QUOTES[i]);
    return slice.end;
}

static bool skip_quote(Slice *slice) {
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++)
        if (skip(slice, QUOTES[i])) return true;
    return false;
}

// The list goes into the result line, which a server may refuse if it is over 2,000 characters.
static bool read_known(Assignment *assignment, Slice quoted, Error *error) {
    if (!skip_quote(&quoted)) return true;
    Slice list = {quoted.begin, find_quote(quoted)}, rest = {list.end, quoted.end};
    if (!skip_quote(&rest) || (length_of(rest) && !consists_of(rest, ", \t")))
        return FAIL(error, ERROR_INPUT, "known factors go last, between two quotation marks");
    if (length_of(list) > MOST_KNOWN_BYTES)
        return FAIL(error, ERROR_INPUT, "the list of known factors is over %d characters",
                    MOST_KNOWN_BYTES);
    while (length_of(list)) {
        Slice digits = slice_trim(next_field(&list));
        if (length_of(digits) && !add_known(assignment, digits, error)) return false;
    }
    return true;
}

static bool stands_for_no_id(Slice key) {
    return is_word(key, "N/A") || is_word(key, "0");
}

// Programs for other numbers put a setting where the id would be, as in base=10 for repunits.
static LineKind read_key(Assignment *assignment, Slice field, Error *remark) {
    Slice key = slice_trim(field);
    if (find(key, "=") < key.end && !is_word(key, "base=2")) {
        error_set(remark, ERROR_INPUT,
                  "'%s' is for another program, so the line is left alone: divvy takes only "
                  "Mersenne numbers here",
                  slice_excerpt(key).text);
        return LINE_BAD;
    }
    if (is_id(key)) memcpy(assignment->id, key.begin, ID_LENGTH);
    if (!is_id(key) && !stands_for_no_id(key))
        error_set(remark, ERROR_INPUT,
                  "'%s' is not an assignment id of 32 hexadecimal digits, so the result will have "
                  "none",
                  slice_excerpt(key).text);
    else if (key.end != field.end)
        error_set(remark, ERROR_INPUT, "AutoPrimeNet refuses the blank after the assignment id");
    else
        return LINE_GOOD;
    return LINE_ODD;
}

static LineKind read_job(Assignment *assignment, Slice job, const TextLine *line, Error *remark) {
    Slice quoted = {find_quote((Slice){find(job, ","), job.end}), job.end},
          rest = slice_trim((Slice){job.begin, quoted.begin}), fields[MOST_FIELDS];
    size_t count = 0;
    for (; length_of(rest) && !consists_of(rest, ", \t") && count <= MOST_FIELDS; count++)
        fields[LESSER(count, MOST_FIELDS - 1)] = next_field(&rest);
    bool has_key =
        count == MOST_FIELDS ||
        (count && (is_id(slice_trim(fields[0])) || stands_for_no_id(slice_trim(fields[0]))));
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
    Slice lo = slice_trim(fields[has_key + 1]);
    assignment->lo_begin = (size_t)(lo.begin - line->begin);
    assignment->lo_end = (size_t)(lo.end - line->begin);
    return has_key ? read_key(assignment, fields[0], remark) : LINE_GOOD;
}

LineKind assignment_read(Assignment *assignment, const TextLine *line, Error *remark) {
    *assignment = (Assignment){0};
    Slice rest = {line->content, line->content + line->length};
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
