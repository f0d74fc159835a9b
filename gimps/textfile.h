// Text files that people and other programs edit too: read as they were saved, and replaced whole.
#pragma once

#include "common/base/encoding.h"
#include "common/base/text.h"

typedef struct {
    Bytes raw;            // as on the disk; empty if there is no such file
    Bytes text;           // in UTF-8 if the file is UTF-16, and otherwise the same
    const char *encoding; // iconv's name for it; NULL if the two are the same
} TextFile;

// One line of a file's text. Its content lacks its ending, any byte order mark, and outer blanks.
typedef struct {
    size_t number;
    const char *begin, *end; // all of it
    const char *content;
    size_t length;
} TextLine;

// Clear the file whatever happens.
bool textfile_read(TextFile *file, const char *path, Error *error);
void textfile_clear(TextFile *file);
bool textfile_equal(const TextFile *a, const TextFile *b);

// Yields the lines, which end in LF, CRLF or CR. Zero `line` to start.
bool textfile_next_line(const TextFile *file, TextLine *line);

// Fails with ERROR_CONFLICT if the disk no longer holds this.
bool textfile_is_current(const TextFile *file, const char *path, Error *error);

// If `old` is current, puts `text` in its place by one rename, in the same encoding. On success
// `next` is the new file, for the caller to clear.
bool textfile_replace(const TextFile *old, const char *path, Bytes text, TextFile *next,
                      Error *error);

// Narrows a piece of text to leave out the blanks at both ends.
Slice slice_trim(Slice slice);
