// Reads a file of matrices. This file tells which format it has, and turns a text's encoding and
// typography into plain characters, so that the reader of each format need not.
#include "searches/determinant/read.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/base/encoding.h"

enum { MOST_FILE_BYTES = 1 << 30 };

// Editors, spreadsheets and web pages put these in place of plain characters. The longer of two
// spellings comes first.
static const struct {
    const char *fancy, *plain;
} SPELLINGS[] = {
    {"\r\r\n", "\n"}, {"\r\n", "\n"},  {"\r", "\n"},    {"\ufeff", ""},  {"\u00a0", " "},
    {"\u2009", " "},  {"\u202f", " "}, {"\u2212", "-"}, {"\u2013", "-"}, {"\u2019", "'"},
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

static bool read_text(char *text, size_t size, DecimalMark mark, Packer *packer, Blob *blob,
                      Error *error) {
    static const char banner[] = "%%MatrixMarket";
    if (strlen(text) != size)
        return FAIL(error, ERROR_INPUT,
                    "it is neither text nor a .npy file (save a spreadsheet as CSV, and an array "
                    "with numpy.save)");
    make_plain(text);
    if (strncasecmp(text + strspn(text, " \t\n"), banner, strlen(banner)) != 0)
        return matrices_read_table(text, mark, blob, error);
    return matrices_read_market(text, packer, error) && packer_finish(packer, blob, error);
}

bool matrices_read(char *bytes, size_t size, DecimalMark mark, Blob *blob, Error *error) {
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
                 ? read_text(text.bytes, text.size, mark, packer, blob, error)
                 : FAIL(error, ERROR_INPUT, "it begins as UTF-16, but is not");
        free(text.bytes);
    } else {
        ok = read_text(bytes, size, mark, packer, blob, error);
    }
    packer_close(packer);
    return ok;
}

bool matrices_read_file(const char *path, DecimalMark mark, Blob *blob, Error *error) {
    struct stat facts;
    bool is_regular = stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    if (is_regular && facts.st_size > MOST_FILE_BYTES)
        return FAIL(error, ERROR_INPUT, "%s is over 1 GiB, which is the limit", path);
    size_t size;
    char *bytes =
        file_read(path, is_regular ? (size_t)facts.st_size : MOST_FILE_BYTES, &size, error);
    bool ok = bytes && (matrices_read(bytes, size, mark, blob, error) ||
                        FAIL(error, error->kind, "%s: %s", path, error->message));
    free(bytes);
    return ok;
}
