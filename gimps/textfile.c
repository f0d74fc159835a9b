// Text files that people and other programs edit too.
#include "gimps/textfile.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"

enum { LARGEST_FILE = 256 << 20, ROOM_TO_GROW = 1 << 16 };

// With the byte order named, iconv treats the mark as a character, and so it survives a rewrite.
static const char *encoding_of(Bytes raw) {
    if (!strncmp(raw.bytes, "\xff\xfe", 2)) return "UTF-16LE";
    return !strncmp(raw.bytes, "\xfe\xff", 2) ? "UTF-16BE" : NULL;
}

// Between UTF-8 and UTF-16, neither form is over twice the other. If a name is NULL, this copies.
static bool convert(Bytes *to, const char *to_name, Bytes from, const char *from_name) {
    size_t room = 2 * from.size;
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
    file->encoding = encoding_of(file->raw);
    return convert(&file->text, "UTF-8", file->raw, file->encoding) ||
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
    static const char *const blanks[] = {" ",    "\t",       "\r",           "\n",          "\f",
                                         "\x1a", "\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x8b"};
    for (size_t i = 0; i < COUNT_OF(blanks); i++) {
        size_t length = strlen(blanks[i]);
        if (length <= (size_t)(end - begin) &&
            !memcmp(at_end ? end - length : begin, blanks[i], length))
            return length;
    }
    return 0;
}

void textfile_trim(const char **begin, const char **end) {
    for (size_t length; (length = blank_at(*begin, *end, false));) *begin += length;
    for (size_t length; (length = blank_at(*begin, *end, true));) *end -= length;
}

bool textfile_next_line(const TextFile *file, Line *line) {
    if (!file->text.size) return false;
    const char *at = line->number ? line->end : file->text.bytes,
               *end = file->text.bytes + file->text.size;
    if (at == end) return false;
    line->number++;
    line->begin = line->content = at;
    while (at < end && *at != '\n' && *at != '\r') at++;
    line->end = at == end ? at : at + 1 + (at[0] == '\r' && at[1] == '\n');
    textfile_trim(&line->content, &at);
    line->length = (size_t)(at - line->content);
    return true;
}

bool textfile_write_all(int descriptor, Bytes bytes) {
    for (ssize_t written; bytes.size; bytes.bytes += written, bytes.size -= (size_t)written)
        if ((written = write(descriptor, bytes.bytes, bytes.size)) <= 0) return false;
    return true;
}

// The draft takes the old file's owner, where this user may give it, and its mode.
static bool write_draft(const char *draft, const char *path, Bytes raw, Error *error) {
    unlink(draft);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat old;
    if (descriptor >= 0 && stat(path, &old) == 0) {
        if (fchown(descriptor, old.st_uid, old.st_gid) != 0) old.st_mode &= ACCESSPERMS;
        fchmod(descriptor, old.st_mode & ALLPERMS);
    }
    bool ok = (descriptor >= 0 && textfile_write_all(descriptor, raw) && fsync(descriptor) == 0) ||
              FAIL(error, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0) close(descriptor);
    return ok;
}

bool textfile_is_current(const TextFile *file, const char *path, Error *error) {
    TextFile now;
    bool ok = textfile_read(&now, path, error) &&
              (textfile_equal(file, &now) || FAIL(error, ERROR_CONFLICT, "%s has changed", path));
    textfile_clear(&now);
    return ok;
}

// An editor takes no lock, so the old file is looked at after the slow part, just before the
// rename.
bool textfile_replace(const TextFile *old, const char *path, Bytes text, TextFile *next,
                      Error *error) {
    *next = (TextFile){.encoding = old->encoding};
    Path target, draft; // if the file is a symbolic link, it stays one
    if ((!realpath(path, target.text) && !path_format(&target, error, "%s", path)) ||
        !path_format(&draft, error, "%s.divvy-draft", target.text))
        return false;
    bool ok = ((convert(&next->raw, old->encoding, text, "UTF-8") &&
                convert(&next->text, NULL, text, NULL)) ||
               FAIL(error, ERROR_INPUT,
                    "cannot write %s: it is UTF-16, and a new line is not UTF-8", path)) &&
              write_draft(draft.text, path, next->raw, error) &&
              textfile_is_current(old, path, error) && file_publish(draft.text, target.text, error);
    if (!ok) unlink(draft.text), textfile_clear(next);
    return ok;
}
