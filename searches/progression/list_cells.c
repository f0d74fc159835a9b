// Reads the cells of one line of a list: an exponent, its depth in bits, and its known factors, in
// the ways that people and spreadsheets write them.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "searches/progression/list.h"
#include "searches/progression/progression.h"

static const char DIGITS[] = "0123456789";
static const char NO_BREAK_SPACE[] = "\u00a0";

char *list_trim(char *cell) {
    const size_t wide = strlen(NO_BREAK_SPACE);
    while (isspace((unsigned char)*cell) || !strncmp(cell, NO_BREAK_SPACE, wide))
        cell += isspace((unsigned char)*cell) ? 1 : wide;
    for (char *end = strchr(cell, '\0'); end > cell; *end = '\0')
        if (isspace((unsigned char)end[-1]))
            end--;
        else if ((size_t)(end - cell) >= wide && !strcmp(end - wide, NO_BREAK_SPACE))
            end -= wide;
        else
            break;
    return cell;
}

// Removes a mark if it parts all of the cell's digits into thousands, in `least` places or more.
static void ungroup(char *cell, const char *mark, size_t least) {
    size_t length = strlen(mark), places = 0;
    char *first_end = cell + strspn(cell, DIGITS), *at = first_end;
    for (; !strncmp(at, mark, length) && strspn(at + length, DIGITS) == 3; at += length + 3)
        places++;
    if (*at || places < least || first_end == cell || first_end - cell > 3) return;
    for (size_t i = 0; i < places; i++)
        memmove(first_end + 3 * i, first_end + (length + 3) * i + length, 3);
    first_end[3 * places] = '\0';
}

// Undoes what a spreadsheet does to a whole number. One dot could be a decimal point, and one space
// could part two numbers, so those are left to be refused.
char *list_plain_number(char *cell) {
    cell = list_trim(cell);
    cell += *cell == '\'';
    static const char *const marks[] = {NO_BREAK_SPACE, "\u202f", "'", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) ungroup(cell, marks[i], 1);
    ungroup(cell, ".", 2);
    ungroup(cell, " ", 2);
    char *point = cell + strspn(cell, "0123456789,");
    size_t zeros = *point == '.' ? strspn(point + 1, "0") : 0;
    if (zeros && zeros != 3 && !point[1 + zeros]) *point = '\0';
    return cell;
}

bool list_is_blank(const char *cell) {
    static const char *const words[] = {"", "-", "na", "n/a", "nan", "none", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(cell, words[i])) return true;
    return false;
}

static bool read_exponent(const Family *family, char *cell, uint64_t *p, Error *error) {
    const char *text = list_plain_number(cell), *rest = text;
    u128 value;
    if (!number_read_decimal(&rest, &value) || *rest) {
        mpz_t parsed;
        mpz_init(parsed);
        bool ok = (toupper((unsigned char)*text) == family->prefix &&
                   progression_read_name(family, text, parsed, error)) ||
                  number_parse(parsed, text, family->row_name, error);
        value = mpz_sizeinbase(parsed, 2) > 64 ? UINT64_MAX : number_from_mpz(parsed);
        mpz_clear(parsed);
        if (!ok) return false;
    }
    *p = (uint64_t)value;
    return (value >= family->least_row && value < UINT64_MAX) ||
           FAIL(error, ERROR_INPUT, "%s %s must be at least %d, and below 2^64", family->row_name,
                text_excerpt(text).text, (int)family->least_row);
}

// A depth of 74.6 bits is rounded down, which claims less.
bool list_read_bits(char *cell, unsigned most, unsigned *bits, Error *error) {
    const char *text = list_plain_number(cell), *rest = text + (strncmp(text, "2^", 2) ? 0 : 2);
    u128 value = 0;
    bool is_number = number_read_decimal(&rest, &value) && value <= most;
    if (*rest == '.' || *rest == ',') rest += 1 + strspn(rest + 1, DIGITS);
    *bits = (unsigned)value;
    return (is_number && !*rest) || list_is_blank(text) ||
           FAIL(error, ERROR_INPUT, "the depth '%s' must be a number of bits, from 0 to %u",
                text_excerpt(text).text, most);
}

void list_explain_rounding(const mpz_t factor, Error *error) {
    if (mpz_sizeinbase(factor, 10) > 11 && mpz_divisible_ui_p(factor, 10))
        error_set(error, ERROR_INPUT,
                  "%s. A spreadsheet seems to have rounded it: make that column text",
                  error->message);
}

static bool read_factor(const Search *search, uint64_t p, const char *text, mpz_t factor,
                        Error *error) {
    if (!number_parse(factor, text, "factor", error)) return false;
    if (mpz_sizeinbase(factor, 10) > LIST_MOST_DIGITS)
        return FAIL(error, ERROR_INPUT, "a factor may have %d digits at most", LIST_MOST_DIGITS);
    if (list_check_factor(search, p, factor, error))
        return prime_test_mpz(factor) ||
               FAIL(error, ERROR_INPUT, "the factor %s is not prime: list its prime factors",
                    text_excerpt(text).text);
    list_explain_rounding(factor, error);
    return false;
}

static bool push(ListDraft *draft, struct ListEntry entry, const mpz_t factor, Error *error) {
    entry.factor = factor ? mpz_get_str(NULL, 10, factor) : NULL;
    if (LIST_PUSH(draft, entry)) return true;
    free(entry.factor);
    return FAIL_MEMORY(error);
}

// A comma may mark thousands or part two factors, and only a true factor tells which.
bool list_each_factor(char *cell, bool (*add)(void *context, const char *text, Error *error),
                      void *context, Error *error) {
    const char *const between = " \t\r\n,;|*/\"'[]";
    cell = list_plain_number(cell);
    if (list_is_blank(cell) || (strchr(cell, ',') && add(context, cell, error))) return true;
    for (char *rest, *word = strtok_r(cell, between, &rest); word;
         word = strtok_r(NULL, between, &rest))
        if (!add(context, word, error)) return false;
    return true;
}

typedef struct {
    const Search *search;
    ListDraft *draft;
    struct ListEntry entry;
} ListLine;

static bool add_factor(void *context, const char *text, Error *error) {
    const ListLine *line = context;
    mpz_t factor;
    mpz_init(factor);
    bool ok = read_factor(line->search, line->entry.p, text, factor, error) &&
              push(line->draft, line->entry, factor, error);
    mpz_clear(factor);
    return ok;
}

bool list_add_cells(const Search *search, ListDraft *draft, ListCells cells, Error *error) {
    ListLine line = {search, draft, {.line = cells.line}};
    const size_t count = draft->count;
    return read_exponent(search->family, cells.exponent, &line.entry.p, error) &&
           list_read_bits(cells.bits, LEVEL_COUNT - 1, &line.entry.bits, error) &&
           list_each_factor(cells.factors, add_factor, &line, error) &&
           (draft->count > count || push(draft, line.entry, NULL, error));
}
