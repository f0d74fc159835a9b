// Converts text between UTF-16 and UTF-8 with iconv.
#include "common/base/encoding.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

const char *encoding_of(Bytes start, bool begins_with_ascii) {
    const char *at = start.bytes;
    if (start.size < 2) return NULL;
    if (!memcmp(at, "\xff\xfe", 2) || (begins_with_ascii && at[0] && !at[1])) return "UTF-16LE";
    return !memcmp(at, "\xfe\xff", 2) || (begins_with_ascii && !at[0] && at[1]) ? "UTF-16BE" : NULL;
}

bool encoding_convert(Bytes *to, const char *to_name, Bytes from, const char *from_name) {
    size_t room = 2 * from.size; // Neither form of a text is over twice as long as the other.
    char *next = to->bytes = malloc(room + 1);
    if (!next) return false;
    bool ok = true;
    if (to_name && from_name) {
        iconv_t converter = iconv_open(to_name, from_name);
        if ((intptr_t)converter == -1) return false;
        ok = iconv(converter, &from.bytes, &from.size, &next, &room) != (size_t)-1;
        iconv_close(converter);
    } else {
        next = mempcpy(next, from.bytes, from.size);
    }
    *next = '\0';
    to->size = (size_t)(next - to->bytes);
    return ok;
}

bool encoding_decode(Bytes *bytes, const char *path, Error *error) {
    Bytes raw = *bytes;
    bool ok = encoding_convert(bytes, "UTF-8", raw, encoding_of(raw, true));
    free(raw.bytes);
    if (!ok)
        return FAIL(error, ERROR_INPUT,
                    "cannot read %s as UTF-16, which it begins as: save it again", path);
    size_t mark = !strncmp(bytes->bytes, UTF8_MARK, strlen(UTF8_MARK)) ? strlen(UTF8_MARK) : 0;
    bytes->size -= mark;
    memmove(bytes->bytes, bytes->bytes + mark, bytes->size + 1);
    return true;
}
