// Reading matrices from the files that people have. docs/determinants.md lists the forms.
#pragma once

#include "common/base/text.h"
#include "searches/determinant/packed.h"

typedef enum { MARK_UNKNOWN = 0, MARK_POINT = '.', MARK_COMMA = ',' } DecimalMark;

// read.c. `bytes` has a NUL after it, and may be changed.
bool matrices_read_file(const char *path, DecimalMark mark, Blob *blob, Error *error);
bool matrices_read(char *bytes, size_t size, DecimalMark mark, Blob *blob, Error *error);

// Puts a line's number in front of the message, and yields false.
static inline bool fail_at_line(size_t line, Error *error) {
    return FAIL(error, error->kind, "line %zu: %s", line, error->message);
}

// read_entry.c reads one number in a text.

typedef enum {
    ENTRY_NUMBER,
    ENTRY_NOT_FINITE, // This is NaN, an infinity, or a spreadsheet's error.
    ENTRY_TOO_LONG,
    ENTRY_OTHER,
} EntryKind;

typedef struct {
    EntryKind kind;
    bool is_plain; // The value is in `plain`, and not in `fraction`.
    int64_t plain;
    mpq_t fraction;
    // While the file's decimal mark is unknown, these give the mark that the entry was read with,
    // and whether that was a guess, as it is for 1,234.
    DecimalMark mark;
    bool is_guess;
} MatrixEntry;

// The caller must have initialised the entry's `fraction`.
void entry_read(MatrixEntry *entry, Slice text, DecimalMark mark);

// Adds the entry to the packer, or says why its text is not a number.
bool entry_pack(const MatrixEntry *entry, Slice text, Packer *packer, Error *error);

// Each format has a reader. The two texts must have only plain spaces, minus signs and line feeds.
bool matrices_read_table(const char *text, DecimalMark mark, Blob *blob, Error *error);
bool matrices_read_market(const char *text, Packer *packer, Error *error);
bool matrices_read_npy(const unsigned char *bytes, size_t size, Packer *packer, Error *error);
