// Reads the name of one of a family's numbers: M67, M(67), M_67, MM31, or a formula such as 2^67-1.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/progression/progression.h"

// An exponent that is itself a Mersenne number, as in MM31, may have this many bits.
enum { LARGEST_NESTED_EXPONENT = 1 << 24 };

static bool is_bracketed(Slice text) {
    return text.end - text.begin >= 2 && *text.begin == '(' && text.end[-1] == ')';
}

// Reads 67, (67), _67, 2^31-1, M31 or M(M(5)).
static bool read_index(const Family *family, Slice text, mpz_t p, Error *error) {
    size_t nested = 0;
    for (; text.begin < text.end; text.begin++)
        if (is_bracketed(text))
            text.end--;
        else if (toupper((unsigned char)*text.begin) == 'M')
            nested++;
        else if (*text.begin != '_')
            break;
    char *digits = strndup(text.begin, (size_t)(text.end - text.begin));
    bool ok = digits ? number_parse(p, digits, family->row_name, error) : FAIL_MEMORY(error);
    free(digits);
    for (; ok && nested; nested--) {
        if (mpz_cmp_ui(p, LARGEST_NESTED_EXPONENT) > 0)
            return FAIL(error, ERROR_INPUT, "the %s has more than 2^24 bits", family->row_name);
        mpz_ui_pow_ui(p, 2, mpz_get_ui(p));
        mpz_sub_ui(p, p, 1);
    }
    return ok;
}

// Finds what stands for the p of a formula. Outside brackets, a sign there would end the exponent.
static bool match_formula(const char *formula, Slice name, Slice *index) {
    const char *after = strchr(formula, 'p') + 1;
    size_t head = (size_t)(after - 1 - formula), tail = strlen(after);
    if ((size_t)(name.end - name.begin) <= head + tail) return false;
    *index = (Slice){name.begin + head, name.end - tail};
    return !memcmp(name.begin, formula, head) && !memcmp(index->end, after, tail) &&
           (is_bracketed(*index) || index->begin + strcspn(index->begin, "+-") >= index->end);
}

// A formula whose exponent cannot be read, such as 2^3^^5-1, is left for another search.
static bool read_formula(const Family *family, Slice name, mpz_t p, Error *error) {
    Slice index, inside = {name.begin + 1, name.end - 1};
    bool is_match =
        family->formula && (match_formula(family->formula, name, &index) ||
                            (is_bracketed(name) && match_formula(family->formula, inside, &index)));
    return (is_match && read_index(family, index, p, error)) ||
           FAIL(error, ERROR_MISSING, "not a number of this search");
}

bool progression_read_name(const Family *family, const char *name, mpz_t p, Error *error) {
    Slice text = {name, strchr(name, '\0')};
    if (toupper((unsigned char)*name) != family->prefix)
        return read_formula(family, text, p, error);
    size_t letters = 1;
    while (isalpha((unsigned char)name[letters])) letters++;
    if (strspn(name + 1, "Mm") + 1 >= letters)
        text.begin++;
    else if (!strncasecmp(name, family->full_name, letters))
        text.begin += letters;
    else
        return FAIL(error, ERROR_MISSING, "not a number of this search");
    return read_index(family, text, p, error);
}

bool progression_read_typed(const Family *family, const char *text, mpz_t p, Error *error) {
    if (isalpha((unsigned char)*text) && progression_read_name(family, text, p, error)) return true;
    if (number_parse(p, text, family->row_name, error)) return true;
    if (strchr(text, ','))
        error_set(error, ERROR_INPUT, "%s (put spaces between numbers)", error->message);
    return false;
}

char *progression_name(const Family *family, const char *plain, Error *error) {
    mpz_t p;
    mpz_init(p);
    bool ok = progression_read_name(family, plain, p, error);
    Text usual = text_of("%c%s", family->prefix, number_text(number_from_mpz(p)).text);
    char *name = ok ? strdup(mpz_sizeinbase(p, 2) <= 128 ? usual.text : plain) : NULL;
    mpz_clear(p);
    return name || !ok ? name : NO_MEMORY(error);
}
