// Reading matrices from the files that people have. docs/determinants.md lists the forms.
#pragma once

#include "common/base/log.h"
#include "common/base/text.h"
#include "searches/determinant/packed.h"

typedef enum { MARK_UNKNOWN = 0, MARK_POINT = '.', MARK_COMMA = ',' } DecimalMark;

// read_notes.c keeps what the user is told about a file, until the whole file has proved readable.

enum { NOTES_KEPT = 10, RANGES_KEPT = 40 };

typedef struct {
    size_t line;
    Text text;
} Remark;

typedef struct {
    size_t first, last;
} LineRange;

// Notes start out zeroed. The first skipped lines are quoted, and the next are given by number.
typedef struct {
    Remark skipped[NOTES_KEPT], remarks[LOG_WARNING + 1][NOTES_KEPT];
    LineRange ranges[RANGES_KEPT];
    size_t skipped_count, last_skipped, range_count, remark_counts[LOG_WARNING + 1];
} ReadNotes;

void notes_skip(ReadNotes *self, size_t line, Slice text);
void notes_add(ReadNotes *self, LogLevel level, size_t line, Text text); // It follows "line N".
void notes_log(const ReadNotes *self, const Blob *blob, const char *path, const Log *log);

// read.c. `bytes` has a NUL after it, and may be changed.
bool matrices_read_file(const char *path, DecimalMark mark, const Log *log, Blob *blob,
                        Error *error);
bool matrices_read(char *bytes, size_t size, DecimalMark mark, Blob *blob, ReadNotes *notes,
                   Error *error);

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

// Moves a number's value into its `fraction`, and returns that.
mpq_ptr entry_as_fraction(MatrixEntry *entry);

// Adds the entry to the packer, or says why its text is not a number.
bool entry_pack(const MatrixEntry *entry, Slice text, Packer *packer, Error *error);

// Each format has a reader. The two texts must have only plain spaces, minus signs and line feeds.
bool matrices_read_table(const char *text, DecimalMark mark, Blob *blob, ReadNotes *notes,
                         Error *error);
bool matrices_read_market(const char *text, Packer *packer, ReadNotes *notes, Error *error);
bool matrices_read_npy(const unsigned char *bytes, size_t size, Packer *packer, Error *error);
