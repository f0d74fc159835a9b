// Reads a power tower as people write it, such as 10^^10, 10^(10^100) or 3^^^3. An error names
// the character at which the text went wrong.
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

static bool read_number(Reader *reader, const char *what, uint64_t *number) {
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
    if (!number_parse_within(&value, text_of("%.*s", (int)length, at).text, what, 1, UINT64_MAX,
                             &fault))
        return refuse(reader, fault.message);
    *number = (uint64_t)value;
    reader->at += length;
    return true;
}

static bool write_text(Reader *reader, const char *text) {
    char *whole = reader->tower->text;
    size_t used = strlen(whole), room = TOWER_TEXT_SIZE - used;
    return (size_t)snprintf(whole + used, room, "%s", text) < room ||
           refuse(reader, "it is too long (write B^^H for a tower of H equal numbers)");
}

// Knuth's arrows are written ^ here. Two or more make one operator only with no blank between them.
static size_t take_arrows(Reader *reader) {
    size_t arrows = 0;
    if (take(reader, "**")) return 1;
    for (; *reader->at == '^' || !strncmp(reader->at, "↑", strlen("↑")); arrows++)
        reader->at += *reader->at == '^' ? 1 : strlen("↑");
    return arrows;
}

// Returns the height of the tower that two or more arrows make, or UINT64_MAX for one that is at
// least 65536. With k arrows, a ↑k b is a ↑(k-1) (a ↑k (b - 1)), where a ↑k 1 = a and 2 ↑k 2 = 4.
static uint64_t height_of(uint64_t a, size_t arrows, uint64_t b) {
    for (; arrows > 2 && b > 1; arrows--) b = b == 2 ? a : a == 2 && b == 3 ? 4 : UINT64_MAX;
    return b;
}

// An entry of 1 makes everything above it irrelevant.
static void add_entries(Tower *tower, uint64_t base, uint64_t copies) {
    for (; copies && tower->height < TOWER_MAX_HEIGHT; copies--)
        tower->entries[tower->height++] = base;
    tower->is_taller |= copies > 0;
    for (size_t i = 0; i < tower->height; i++) tower->is_taller &= tower->entries[i] != 1;
}

size_t tower_graham_length(const char *text) {
    static const char *const NAMES[] = {"graham's number", "graham'snumber", "graham", "g64"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!strncasecmp(text, NAMES[i], strlen(NAMES[i]))) return strlen(NAMES[i]);
    return 0;
}

// Reads B and the ^ after it, or the tower's top: B, B^^H, or Graham's number, a tower of threes.
static bool read_entries(Reader *reader, bool *is_top) {
    while (take(reader, "(")) reader->open_brackets++;
    size_t graham = tower_graham_length(reader->at);
    *is_top = true;
    if (graham) {
        reader->at += graham;
        add_entries(reader->tower, 3, UINT64_MAX);
        return write_text(reader, "graham");
    }
    uint64_t base, count = 1;
    if (!read_number(reader, "the number", &base) || !write_text(reader, number_text(base).text))
        return false;
    size_t arrows = take_arrows(reader);
    for (size_t i = 0; i < arrows; i++)
        if (!write_text(reader, "^")) return false;
    if (arrows > 1 &&
        !(read_number(reader, "the height", &count) && write_text(reader, number_text(count).text)))
        return false;
    add_entries(reader->tower, base, height_of(base, arrows, count));
    *is_top = arrows != 1;
    return true;
}

bool tower_parse(Tower *tower, const char *text, const char **rest, Error *error) {
    *tower = (Tower){0};
    Reader reader = {tower, text, text, 0, error};
    bool is_top = false, is_closed = false;
    while (!is_top)
        if (!read_entries(&reader, &is_top)) return false;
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
