// Reads a file of matrices. This file tells which format it has, and turns a text's encoding and
// typography into plain characters, so that the reader of each format need not.
#include "searches/determinant/read.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/base/encoding.h"

enum { MOST_FILE_BYTES = 1 << 30 };

// Editors, spreadsheets, web pages and SymPy put these in place of plain characters. The longer of
// two spellings comes first.
static const struct {
    const char *fancy, *plain;
} SPELLINGS[] = {
    {"\r\r\n", "\n"}, {"\r\n", "\n"},  {"\r", "\n"},    {"\ufeff", ""},
    {"\u00a0", " "},  {"\u2009", " "}, {"\u202f", " "}, {"\u2212", "-"},
    {"\u2013", "-"},  {"\u2019", "'"}, {"⎡", "["},      {"⎢", "["},
    {"⎣", "["},       {"⎤", "]"},      {"⎥", "]"},      {"⎦", "]"},
};

static void make_plain(char *text) {
    char *to = text;
    for (const char *from = text; *from;) {
        size_t i = *from == '\r' || *from & 0x80 ? 0 : COUNT_OF(SPELLINGS);
        while (i < COUNT_OF(SPELLINGS) &&
               strncmp(from, SPELLINGS[i].fancy, strlen(SPELLINGS[i].fancy)) != 0)
            i++;
        if (i == COUNT_OF(SPELLINGS)) {
            *to++ = *from++;
            continue;
        }
        if (*SPELLINGS[i].plain) *to++ = *SPELLINGS[i].plain;
        from += strlen(SPELLINGS[i].fancy);
    }
    *to = '\0';
}

// A banner that was written with printf has lost one of its two percent signs.
static bool begins_with_banner(const char *text) {
    static const char whole[] = "%%MatrixMarket", damaged[] = "MatrixMarket matrix ";
    text += strspn(text, " \t\n");
    return !strncasecmp(text, whole, strlen(whole)) ||
           !strncasecmp(text + (*text == '%'), damaged, strlen(damaged));
}

static bool read_text(char *text, size_t size, DecimalMark mark, Packer *packer, Blob *blob,
                      ReadNotes *notes, Error *error) {
    if (!strncmp(text, "\x1f\x8b", 2))
        return FAIL(error, ERROR_INPUT, "it is compressed: unpack it first, with gunzip");
    if (strlen(text) != size)
        return FAIL(error, ERROR_INPUT,
                    "it is neither text nor a .npy file (save a spreadsheet as CSV, and an array "
                    "with numpy.save)");
    make_plain(text);
    if (!begins_with_banner(text)) return matrices_read_table(text, mark, blob, notes, error);
    return matrices_read_market(text, packer, notes, error) && packer_finish(packer, blob, error);
}

bool matrices_read(char *bytes, size_t size, DecimalMark mark, Blob *blob, ReadNotes *notes,
                   Error *error) {
    *notes = (ReadNotes){0};
    Packer *packer = packer_open(error);
    if (!packer) return false;
    const char *encoding = encoding_of((Bytes){bytes, size}, false);
    bool ok;
    if (!strncmp(bytes, "\x93NUMPY", 6)) {
        ok = matrices_read_npy((unsigned char *)bytes, size, packer, error) &&
             packer_finish(packer, blob, error);
    } else if (encoding) {
        Bytes text;
        ok = encoding_convert(&text, "UTF-8", (Bytes){bytes, size}, encoding)
                 ? read_text(text.bytes, text.size, mark, packer, blob, notes, error)
                 : FAIL(error, ERROR_INPUT, "it begins as UTF-16, but is not");
        free(text.bytes);
    } else {
        ok = read_text(bytes, size, mark, packer, blob, notes, error);
    }
    packer_close(packer);
    return ok;
}

bool matrices_read_file(const char *path, DecimalMark mark, const Log *log, Blob *blob,
                        Error *error) {
    struct stat facts;
    bool is_regular = stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    if (is_regular && facts.st_size > MOST_FILE_BYTES)
        return FAIL(error, ERROR_INPUT, "%s is over 1 GiB, which is the limit", path);
    size_t size;
    char *bytes =
        file_read(path, is_regular ? (size_t)facts.st_size : MOST_FILE_BYTES, &size, error);
    ReadNotes notes;
    bool ok = bytes && (matrices_read(bytes, size, mark, blob, &notes, error) ||
                        FAIL(error, error->kind, "%s: %s", path, error->message));
    if (ok) notes_log(&notes, blob, path, log);
    free(bytes);
    return ok;
}
