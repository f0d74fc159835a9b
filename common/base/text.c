// Formats short strings, and cleans text that came from outside before anyone is shown it.
#include "common/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Text text_of(const char *format, ...) {
    Text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

// These characters end a line, or reorder the rest of it, in some terminals and viewers.
static bool disturbs_line(uint32_t code) {
    return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

// Returns the length of the printable UTF-8 character at `at`, or 0 if there is none.
static size_t printable_length(const unsigned char *at) {
    static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000}; // Below 0xa0 are C1 controls.
    if (at[0] < 0x80) return at[0] >= 0x20 && at[0] != 0x7f;
    if (at[0] < 0xc0 || at[0] >= 0xf8) return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    bool is_valid = code >= smallest[length] && code <= 0x10ffff && !surrogate;
    return is_valid && !disturbs_line(code) ? length : 0;
}

void text_copy_clean(char *to, size_t size, const char *from) {
    size_t used = 0;
    while (*from) {
        size_t length = printable_length((const unsigned char *)from), taken = GREATER(length, 1);
        if (used + taken >= size) break;
        memcpy(to + used, length ? from : "?", taken);
        used += taken;
        from += taken;
    }
    to[used] = '\0';
}

Text text_excerpt(const char *word) {
    char start[64];
    text_copy_clean(start, sizeof start, word);
    return text_of("%s%s", start, strlen(start) < strlen(word) ? "..." : "");
}

Text slice_excerpt(Slice slice) {
    return text_excerpt(
        text_of("%.*s", (int)LESSER(slice.end - slice.begin, 100), slice.begin).text);
}

bool text_next_line(const char **text, Slice *line, size_t *number) {
    if (!**text) return false;
    *line = (Slice){*text, strchrnul(*text, '\n')};
    *text = line->end + (*line->end == '\n');
    ++*number;
    return true;
}

Text text_quantity(double value) {
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    size_t i = 0;
    for (; value >= 999.5 && i + 1 < COUNT_OF(prefixes); i++) value /= 1000;
    return text_of("%.3g%s", value, prefixes[i]);
}

Text text_duration(double seconds) {
    const double year = 365.25 * 86400;
    if (seconds >= 2 * year) return text_of("%.3g years", seconds / year);
    long whole = (long)(seconds + 0.5);
    if (whole >= 86400) return text_of("%ldd%02ldh", whole / 86400, whole % 86400 / 3600);
    if (whole >= 3600) return text_of("%ldh%02ldm", whole / 3600, whole % 3600 / 60);
    if (whole >= 60) return text_of("%ldm%02lds", whole / 60, whole % 60);
    return text_of("%lds", whole);
}

Text text_count(double count, const char *noun) {
    return text_of("%.0f %s%s", count, noun, count == 1 ? "" : "s");
}
