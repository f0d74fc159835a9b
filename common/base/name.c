// Tidying, folding and quoting names. utf8proc knows the characters.
#include "common/base/name.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool is_space(utf8proc_int32_t character) {
    return (character >= '\t' && character <= '\r') ||
           utf8proc_category(character) == UTF8PROC_CATEGORY_ZS;
}

// The text must be valid UTF-8.
static void squeeze_spaces(char *text) {
    char *to = text;
    bool has_gap = false;
    utf8proc_int32_t character;
    for (const char *from = text; *from;) {
        size_t length = (size_t)utf8proc_iterate((const utf8proc_uint8_t *)from, -1, &character);
        if (!is_space(character)) {
            if (has_gap && to != text) *to++ = ' ';
            to = (char *)memmove(to, from, length) + length;
        }
        has_gap = is_space(character);
        from += length;
    }
    *to = '\0';
}

char *name_fold(const char *name) {
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name);
    if (folded) squeeze_spaces(folded);
    return folded;
}

bool name_tidy(Text *name, const char *typed, Error *error) {
    char *composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)typed),
         *folded = name_fold(typed);
    bool ok = (composed && folded) || FAIL(error, ERROR_INPUT, "a name must be valid UTF-8");
    if (ok) {
        squeeze_spaces(composed);
        text_copy_clean(name->text, sizeof name->text, composed);
        ok = (*folded || FAIL(error, ERROR_INPUT, "a volunteer needs a name")) &&
             (strlen(composed) < sizeof name->text ||
              FAIL(error, ERROR_INPUT, "a name must be under %zu bytes", sizeof name->text));
    }
    free(composed);
    free(folded);
    return ok;
}

QuotedName name_quote(const Text *name) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    const char *from = name->text, *quote = *from && !from[strspn(from, plain)] ? "" : "'";
    QuotedName quoted;
    char *to = stpcpy(stpcpy(quoted.text, *from == '-' ? "-- " : ""), quote);
    for (; *from; from++) to = *from == '\'' ? stpcpy(to, "'\\''") : mempcpy(to, from, 1);
    stpcpy(to, quote);
    return quoted;
}
