// Turns the bytes of a text file into UTF-8, and back. Notepad and PowerShell save text as UTF-16,
// so every reader of a file that a person may have saved goes through here.
#pragma once

#include "common/base/file.h"

#define UTF8_MARK "\xef\xbb\xbf" // This is the byte order mark, in UTF-8.

// Returns iconv's name for the UTF-16 that a file begins as, or NULL if the file needs no
// converting. The byte order mark decides. A file that must begin with an ASCII character, as JSON
// and tokens do, needs no mark, because the NUL half of that character shows the byte order.
const char *encoding_of(Bytes start, bool begins_with_ascii);

// Converts between UTF-8 and UTF-16, or only copies if either name is NULL. A byte order mark is
// converted like any other character. The caller frees `to->bytes` whatever happens.
bool encoding_convert(Bytes *to, const char *to_name, Bytes from, const char *from_name);

// Replaces a file's bytes, which come from malloc, by their UTF-8 without a byte order mark. The
// file must begin with an ASCII character. `path` names it in the error.
bool encoding_decode(Bytes *bytes, const char *path, Error *error);
