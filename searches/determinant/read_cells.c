// Cuts a piece of text into cells, at a separator that it works out for itself, and says what a
// cell that is not a number looks like.
#include <ctype.h>
#include <string.h>

#include "searches/determinant/read_text.h"

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Slice slice_strip(Slice text, const char *at_begin, const char *at_end) {
    while (text.begin < text.end && (is_space(*text.begin) || strchr(at_begin, *text.begin)))
        text.begin++;
    while (text.begin < text.end && (is_space(text.end[-1]) || strchr(at_end, text.end[-1])))
        text.end--;
    return text;
}

bool slice_holds(Slice text, const char *part) {
    return memmem(text.begin, (size_t)(text.end - text.begin), part, strlen(part));
}

bool slice_is_among(Slice text, const char *const *names) {
    size_t length = (size_t)(text.end - text.begin);
    for (; *names; names++)
        if (length == strlen(*names) && !strncasecmp(text.begin, *names, length)) return true;
    return false;
}

static bool holds_unquoted(Slice line, char mark) {
    if (!memchr(line.begin, mark, (size_t)(line.end - line.begin))) return false;
    bool is_quoted = false;
    for (const char *at = line.begin; at < line.end; at++) {
        is_quoted ^= *at == '"';
        if (*at == mark && !is_quoted) return true;
    }
    return false;
}

// Markdown parts its cells with bars, and LaTeX with ampersands. Labels may hold those two as well.
static char separator_of(Slice line, DecimalMark given) {
    if (holds_unquoted(line, ';')) return ';';
    if (!holds_unquoted(line, ',')) {
        if (slice_holds(line, "\t")) return ' ';
        if (slice_holds(line, "|")) return '|';
        return slice_holds(line, " &") ? '&' : ' ';
    }
    if (slice_holds(line, ", ") || slice_holds(line, ",\t") || slice_holds(line, ",\n")) return ',';
    return slice_holds(line, "\t") || (given && slice_holds(line, " ")) ? ' ' : ',';
}

static void split_at_separator(Cells *self, Slice line) {
    for (const char *at = line.begin; at < line.end && self->count < COUNT_OF(self->items);) {
        const char *begin = at;
        for (bool is_quoted = false; at < line.end; at++) {
            is_quoted ^= *at == '"';
            if (!is_quoted && (self->separator == ' ' ? is_space(*at) : *at == self->separator))
                break;
        }
        Slice cell = {begin, at++};
        if (slice_is_empty(cell) && self->separator == ' ') continue;
        bool is_bare = !slice_is_empty(cell) && cell.begin[0] > '"' && cell.end[-1] > '"';
        self->items[self->count++] = is_bare ? cell : slice_strip(cell, "\"", "\"");
    }
}

// Between blanks, a label goes up to the first tab, or else as far as the words go.
static const char *end_of_label(Slice line) {
    const char *tab = memchr(line.begin, '\t', (size_t)(line.end - line.begin)), *end = line.begin;
    if (tab) return tab;
    for (Slice word; *line.begin != '"' && end < line.end; end = word.end) {
        word = slice_strip((Slice){end, line.end}, "", "");
        const char *blank = word.begin + strcspn(word.begin, " \n");
        word.end = LESSER(word.end, blank);
        if (!cell_is_prose(word)) break;
    }
    return end;
}

void cells_split(Cells *self, Slice text, DecimalMark given, bool has_label) {
    self->separator = separator_of(text, given), self->count = 0;
    const char *after_label = has_label && self->separator == ' ' ? end_of_label(text) : text.begin;
    if (after_label > text.begin)
        self->items[self->count++] = slice_strip((Slice){text.begin, after_label}, "\"", "\"");
    split_at_separator(self, (Slice){after_label, text.end});
}

void cells_split_signs(Cells *self, Slice text) {
    static const char minus_one[] = "-1";
    self->separator = ' ', self->count = 0;
    for (const char *at = text.begin; at < text.end && self->count < COUNT_OF(self->items); at++) {
        if (strchr(SIGN_SEPARATORS, *at)) continue;
        Slice sign = {minus_one + (*at == '+'), minus_one + 2};
        self->items[self->count++] = *at == '+' || *at == '-' ? sign
                                     : *at == '0'             ? (Slice){at, at + 1}
                                                              : text;
    }
}

bool cell_is_word(Slice cell) {
    bool has_digit = false;
    for (const char *at = cell.begin; at < cell.end; at++) {
        if (isalpha((unsigned char)*at) || *at & 0x80) return true;
        has_digit |= isdigit((unsigned char)*at) != 0;
    }
    return !has_digit && !slice_is_empty(cell);
}

bool cell_looks_like_number(Slice cell) {
    cell = slice_strip(cell, "+-.(", "");
    return !slice_is_empty(cell) && isdigit((unsigned char)*cell.begin) && !slice_holds(cell, " ");
}

// Prose has two letters in a row, in any script.
bool cell_is_prose(Slice cell) {
    static const char *const values[] = {"true", "false", "yes", "no", "none", "null",
                                         "nan",  "inf",   "na",  "pi", NULL};
    cell = slice_strip(cell, "+-\"'([{", "\"')]}");
    bool is_prose = false;
    size_t letters = 0;
    for (const char *at = cell.begin; at < cell.end; at++) {
        unsigned char byte = (unsigned char)*at;
        if (strchr("(*^", byte) && at > cell.begin && !is_space(at[-1])) return false;
        if (byte < 0x80 || byte >= 0xc0) letters = isalpha(byte) || byte >= 0xc0 ? letters + 1 : 0;
        is_prose |= letters > 1;
    }
    return is_prose && !slice_is_among(cell, values);
}
