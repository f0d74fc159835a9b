// Reads a text file in the encoding that it was saved in, splits it into lines, and replaces it
// without losing an edit that someone else has made meanwhile.
#include "gimps/textfile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 << 20, ROOM_TO_GROW = 1 << 16 };

bool textfile_read(TextFile *file, const char *path, Error *error) {
    *file = (TextFile){0};
    struct stat facts = {0};
    if (stat(path, &facts) != 0 && errno == ENOENT)
        file->raw.bytes = calloc(1, 1);
    else if (facts.st_mode && !S_ISREG(facts.st_mode))
        return FAIL(error, ERROR_INPUT, "%s is not a plain file", path);
    else if (!(file->raw.bytes =
                   file_read(path, LESSER((size_t)facts.st_size + ROOM_TO_GROW, LARGEST_FILE),
                             &file->raw.size, error)))
        return false;
    if (!file->raw.bytes) return FAIL_MEMORY(error);
    file->encoding = encoding_of(file->raw, false);
    return encoding_convert(&file->text, "UTF-8", file->raw, file->encoding) ||
           FAIL(error, ERROR_INPUT, "cannot read %s as UTF-16, which it begins as: save it again",
                path);
}

void textfile_clear(TextFile *file) {
    free(file->raw.bytes);
    free(file->text.bytes);
    *file = (TextFile){0};
}

bool textfile_equal(const TextFile *a, const TextFile *b) {
    return a->raw.size == b->raw.size &&
           (!a->raw.size || !memcmp(a->raw.bytes, b->raw.bytes, a->raw.size));
}

// A byte order mark lands inside a file when two are joined. A no-break or zero-width space comes
// with text pasted from a web page, and Ctrl-Z from the copy command of Windows.
static size_t blank_at(const char *begin, const char *end, bool at_end) {
    static const char *const blanks[] = {" ",    "\t",       "\r",      "\n",          "\f",
                                         "\x1a", "\xc2\xa0", UTF8_MARK, "\xe2\x80\x8b"};
    for (size_t i = 0; i < COUNT_OF(blanks); i++) {
        size_t length = strlen(blanks[i]);
        if (length <= (size_t)(end - begin) &&
            !memcmp(at_end ? end - length : begin, blanks[i], length))
            return length;
    }
    return 0;
}

Slice slice_trim(Slice slice) {
    for (size_t length; (length = blank_at(slice.begin, slice.end, false));) slice.begin += length;
    for (size_t length; (length = blank_at(slice.begin, slice.end, true));) slice.end -= length;
    return slice;
}

bool textfile_next_line(const TextFile *file, TextLine *line) {
    if (!file->text.size) return false;
    const char *at = line->number ? line->end : file->text.bytes,
               *end = file->text.bytes + file->text.size;
    if (at == end) return false;
    line->number++;
    line->begin = at;
    while (at < end && *at != '\n' && *at != '\r') at++;
    line->end = at == end ? at : at + 1 + (at[0] == '\r' && at[1] == '\n');
    Slice content = slice_trim((Slice){line->begin, at});
    line->content = content.begin, line->length = (size_t)(content.end - content.begin);
    return true;
}

bool textfile_is_current(const TextFile *file, const char *path, Error *error) {
    TextFile now;
    bool ok = textfile_read(&now, path, error) &&
              (textfile_equal(file, &now) || FAIL(error, ERROR_CONFLICT, "%s has changed", path));
    textfile_clear(&now);
    return ok;
}

// An editor takes no lock, so the old file is checked after the slow write, just before the rename.
bool textfile_replace(const TextFile *old, const char *path, Bytes text, TextFile *next,
                      Error *error) {
    TextFile made = {.encoding = old->encoding};
    Path target, draft; // If the file is a symbolic link, it stays one.
    if ((!realpath(path, target.text) && !path_format(&target, error, "%s", path)) ||
        !path_format(&draft, error, "%s.divvy-draft", target.text))
        return false;
    bool ok = ((encoding_convert(&made.raw, old->encoding, text, "UTF-8") &&
                encoding_convert(&made.text, NULL, text, NULL)) ||
               FAIL(error, ERROR_INPUT,
                    "cannot write %s: it is UTF-16, and a new line is not UTF-8", path)) &&
              file_write_draft(draft.text, path, made.raw, FILE_AS_BEFORE, error) &&
              textfile_is_current(old, path, error) && file_publish(draft.text, target.text, error);
    if (!ok) unlink(draft.text);
    textfile_clear(ok && next ? next : &made);
    if (ok && next) *next = made;
    return ok;
}
