// Reads a power tower as people write it, such as 10^^10 or 10^(10^100). An error names the
// character at which the text went wrong.
#include <stdio.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/trimod/tower.h"

typedef struct {
    Tower *tower;
    const char *text, *at;
    size_t open_brackets;
    Error *error;
} Reader;

static bool refuse(const Reader *reader, const char *what) {
    Text place = *reader->at
                     ? text_of("at character %zu ('%s')", (size_t)(reader->at - reader->text) + 1,
                               text_excerpt(reader->at).text)
                     : text_of("at its end");
    return FAIL(reader->error, ERROR_INPUT, "tower '%s', %s: %s", text_excerpt(reader->text).text,
                place.text, what);
}

// Moves past blanks, and past `mark` if that comes next.
static bool take(Reader *reader, const char *mark) {
    reader->at += strspn(reader->at, " \t\r\n");
    if (strncmp(reader->at, mark, strlen(mark)) != 0) return false;
    reader->at += strlen(mark);
    return true;
}

static bool read_number(Reader *reader, const char *what, uint64_t most, uint64_t *number) {
    take(reader, "");
    const char *at = reader->at;
    size_t length = 0;
    while ((at[length] && strchr("0123456789,_.eE", at[length])) ||
           (length && at[length] == '+' && strchr("eE", at[length - 1])))
        length++;
    if (!length) return refuse(reader, "expected a number (write 10^^10 or 10^10^100)");
    if (length >= sizeof(Text)) return refuse(reader, "this number is too long");
    u128 value;
    Error fault;
    if (!number_parse_within(&value, text_of("%.*s", (int)length, at).text, what, 1, most, &fault))
        return refuse(reader, fault.message);
    *number = (uint64_t)value;
    reader->at += length;
    return true;
}

static void write_part(Tower *tower, const char *mark, uint64_t number) {
    size_t used = strlen(tower->text);
    snprintf(tower->text + used, sizeof tower->text - used, "%s%s", mark, number_text(number).text);
}

// Reads B or B^^H.
static bool read_entries(Reader *reader, bool *is_repeated) {
    Tower *tower = reader->tower;
    while (take(reader, "(")) reader->open_brackets++;
    const char *start = reader->at;
    uint64_t base, copies = 1;
    if (!read_number(reader, "the number", UINT64_MAX, &base)) return false;
    write_part(tower, tower->height ? "^" : "", base);
    *is_repeated = take(reader, "^^");
    if (*is_repeated && !read_number(reader, "the height", TOWER_MAX_HEIGHT, &copies)) return false;
    if (*is_repeated) write_part(tower, "^^", copies);
    if (tower->height + copies > TOWER_MAX_HEIGHT) {
        reader->at = start;
        return refuse(reader, text_of("a tower may be %d high at most", TOWER_MAX_HEIGHT).text);
    }
    while (copies--) tower->entries[tower->height++] = base;
    return true;
}

bool tower_parse(Tower *tower, const char *text, const char **rest, Error *error) {
    *tower = (Tower){0};
    Reader reader = {tower, text, text, 0, error};
    bool is_repeated, is_closed = false;
    do
        if (!read_entries(&reader, &is_repeated)) return false;
    while (!is_repeated && take(&reader, "^"));
    for (; reader.open_brackets && take(&reader, ")"); reader.open_brackets--) is_closed = true;
    take(&reader, "");

    if (*reader.at == '^')
        return refuse(&reader, is_closed ? "a tower is read from the top, so brackets may close "
                                           "only at its end"
                                         : "nothing may stand on top of B^^H");
    if (reader.open_brackets) return refuse(&reader, "expected ')'");
    if (rest) *rest = reader.at;
    if (!*reader.at) return true;
    if (!number_sign_length(reader.at)) return refuse(&reader, "expected ^, ^^ or the end");
    return rest || refuse(&reader, "give the offset apart, with --offset");
}
