// A GIMPS folder's text files are edited by people and by other programs too. divvy reads them
// however they were saved, and writes them back whole, in the same encoding.
#pragma once

#include "common/base/encoding.h"
#include "common/base/text.h"

typedef struct {
    Bytes raw;  // These are the bytes on the disk, and are empty if there is no such file.
    Bytes text; // This is UTF-8 if the file is UTF-16, and otherwise the same as `raw`.
    const char *encoding; // This is iconv's name for the file's UTF-16, or NULL.
} TextFile;

// One line of a file's text. Its content lacks its ending, any byte order mark, and outer blanks.
typedef struct {
    size_t number;
    const char *begin, *end; // These bound the whole line, with its ending.
    const char *content;
    size_t length;
} TextLine;

// The caller clears the file whatever happens.
bool textfile_read(TextFile *file, const char *path, Error *error);
void textfile_clear(TextFile *file);
bool textfile_equal(const TextFile *a, const TextFile *b);

// Moves to the next line, which ends in LF, CRLF or CR. Zero `line` to start.
bool textfile_next_line(const TextFile *file, TextLine *line);

// Fails with ERROR_CONFLICT if the file on the disk is no longer the same as `file`.
bool textfile_is_current(const TextFile *file, const char *path, Error *error);

// If `old` is current, this puts `text` in its place by one rename, in the same encoding. On
// success the new file replaces `*next`, which may be `old`. `next` may be NULL.
bool textfile_replace(const TextFile *old, const char *path, Bytes text, TextFile *next,
                      Error *error);

// Returns the slice without the blanks at its two ends.
Slice slice_trim(Slice slice);
