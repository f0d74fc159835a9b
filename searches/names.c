// Reads a number's name in two steps. First the notation of LaTeX, Python and typeset text is
// rewritten in plain ASCII. Then each search is asked whether the number is one of its own.
#include "searches/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// No replacement is longer than its mark. The first mark that matches is taken.
static const char *const MARKS[][2] = {
    {"**", "^"}, {"↑", "^"}, {"\\uparrow", "^"}, {"−", "-"}, {"–", "-"}, {"{", "("}, {"}", ")"},
    {"[", "("},  {"]", ")"}, {"$", ""},          {"₀", "0"}, {"₁", "1"}, {"₂", "2"}, {"₃", "3"},
    {"₄", "4"},  {"₅", "5"}, {"₆", "6"},         {"₇", "7"}, {"₈", "8"}, {"₉", "9"},
};
static const char *const SUPERSCRIPTS[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};

static bool take(const char **at, const char *mark) {
    if (strncmp(*at, mark, strlen(mark)) != 0) return false;
    *at += strlen(mark);
    return true;
}

// Returns the digit that comes next as a superscript, or 0.
static char take_superscript(const char **at) {
    for (size_t digit = 0; digit < COUNT_OF(SUPERSCRIPTS); digit++)
        if (take(at, SUPERSCRIPTS[digit])) return (char)('0' + digit);
    return 0;
}

static bool take_blanks(const char **at) {
    const char *start = *at;
    do *at += strspn(*at, " \t\r\n");
    while (take(at, "\u00a0") || take(at, "\u2009") || take(at, "\u202f"));
    return *at > start;
}

// Blanks are dropped, except after a digit or a comma and before a digit, where dropping one would
// join two numbers. The result is no longer than the text.
static void write_plain(char *plain, const char *at) {
    for (char *to = plain; (*to = *at);) {
        char digit = take_superscript(&at);
        size_t mark = 0;
        if (digit) {
            for (*to++ = '^'; digit; digit = take_superscript(&at)) *to++ = digit;
        } else if (take_blanks(&at)) {
            if (to > plain && strchr("0123456789,", to[-1]) && isdigit((unsigned char)*at))
                *to++ = ' ';
        } else {
            while (mark < COUNT_OF(MARKS) && !take(&at, MARKS[mark][0])) mark++;
            if (mark < COUNT_OF(MARKS))
                to = stpcpy(to, MARKS[mark][1]);
            else
                *to++ = *at++;
        }
    }
}

// Any search's number may be a tower plus an offset too, as 2^67-1 is. So a search that has a
// window of such numbers is asked last.
static int turn_of(const Search *search) {
    return search->window ? 2 : !search->numbers->is_asked_first;
}

static bool ask_searches(NumberName *name, SearchTable searches, const char *plain, Error *error) {
    for (int turn = 0; turn < 3; turn++)
        for (size_t i = 0; i < searches.count; i++) {
            name->search = searches.items[i];
            if (!name->search->numbers || turn_of(name->search) != turn) continue;
            name->text = name->search->numbers->name(plain, error);
            if (name->text || error->kind != ERROR_MISSING) return name->text;
        }
    error_set(error, ERROR_INPUT, "'%s' is not a number that divvy searches: write",
              text_excerpt(plain).text);
    for (size_t i = 0, listed = 0; i < searches.count; i++)
        if (searches.items[i]->numbers)
            error_set(error, ERROR_INPUT, "%s%s %s", error->message, listed++ ? ";" : "",
                      searches.items[i]->numbers->form);
    return false;
}

bool number_name_read(NumberName *name, SearchTable searches, const char *typed, Error *error) {
    *name = (NumberName){0};
    char *plain = malloc(strlen(typed) + 1);
    if (!plain) return FAIL_MEMORY(error);
    write_plain(plain, typed);
    bool ok = ask_searches(name, searches, plain, error);
    free(plain);
    return ok;
}

void number_name_clear(NumberName *name) {
    free(name->text);
    *name = (NumberName){0};
}
