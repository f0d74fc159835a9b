// Appends lines to results.json.txt, and mends a last line that a crash tore. AutoPrimeNet watches
// for this file to be closed, so it is written in place and never replaced by another.
#include "gimps/results_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gimps/textfile.h"

bool results_file_drop_present(const char *path, json_t *lines, Error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ||
               FAIL(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    json_t *sought = json_object(), *line;
    bool ok = true;
    size_t i, room = 0;
    json_array_foreach (lines, i, line)
        ok = ok && json_object_set_new(sought, json_string_value(line), json_null()) == 0;
    char *text = NULL;
    for (ssize_t length; ok && (length = getline(&text, &room, file)) > 0;) {
        Slice found = slice_trim((Slice){text, text + length});
        // A line that lacks its ending, or holds a NUL, was torn by a crash.
        if (text[length - 1] != '\n' || strlen(text) != (size_t)length) continue;
        text[found.end - text] = '\0';
        json_object_del(sought, found.begin);
    }
    for (i = json_array_size(lines); ok && i--;)
        if (!json_object_get(sought, json_string_value(json_array_get(lines, i))))
            json_array_remove(lines, i);
    ok = (ok && !ferror(file)) ||
         FAIL(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    free(text);
    json_decref(sought);
    fclose(file);
    return ok;
}

// Moves `*end` back over the bytes for which `(byte == value) == while_equal` holds.
static bool back_over(int descriptor, off_t *end, char value, bool while_equal) {
    for (char byte; *end; --*end) {
        if (pread(descriptor, &byte, 1, *end - 1) != 1) return false;
        if ((byte == value) != while_equal) break;
    }
    return true;
}

static bool begins_one_of(const json_t *lines, int descriptor, off_t begin, off_t end) {
    size_t length = (size_t)(end - begin), i;
    char *piece = malloc(length + 1);
    bool is_read = piece && pread(descriptor, piece, length, begin) == end - begin, found = false;
    const json_t *line;
    json_array_foreach (lines, i, line)
        found |= is_read && length <= json_string_length(line) &&
                 !memcmp(piece, json_string_value(line), length);
    free(piece);
    return found;
}

// Finds where the new lines go. A power cut can leave a file with its new size, but with zeros for
// what was last written.
static bool find_end(int descriptor, const json_t *lines, off_t *end, bool *is_open_ended) {
    if ((*end = lseek(descriptor, 0, SEEK_END)) < 0 || !back_over(descriptor, end, '\0', true))
        return false;
    off_t last_line = *end;
    if (!back_over(descriptor, &last_line, '\n', false)) return false;
    if (begins_one_of(lines, descriptor, last_line, *end)) *end = last_line;
    *is_open_ended = *end != last_line;
    return true;
}

static bool write_lines(int descriptor, const json_t *lines, bool is_open_ended) {
    Bytes text = {0};
    FILE *out = open_memstream(&text.bytes, &text.size);
    if (!out) return false;
    if (is_open_ended) fputc('\n', out);
    size_t i;
    const json_t *line;
    json_array_foreach (lines, i, line) fprintf(out, "%s\n", json_string_value(line));
    bool ok = fclose(out) == 0 && file_write_all(descriptor, text);
    free(text.bytes);
    return ok;
}

bool results_file_append(const char *path, const json_t *lines, const Log *log, Error *error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    off_t end;
    bool is_open_ended = false;
    bool is_ready = descriptor >= 0 && find_end(descriptor, lines, &end, &is_open_ended);
    bool ok = (is_ready && (end == lseek(descriptor, 0, SEEK_END) || !ftruncate(descriptor, end)) &&
               write_lines(descriptor, lines, is_open_ended) && fsync(descriptor) == 0 &&
               file_sync_folder_of(path)) ||
              FAIL(error, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    if (!ok && is_ready && ftruncate(descriptor, end) != 0)
        log_line(log, LOG_WARNING, "%s may end in part of a line, until the next run", path);
    if (ok && is_open_ended)
        log_line(log, LOG_WARNING, "the last line of %s had no ending: check that it is whole",
                 path);
    if (descriptor >= 0) close(descriptor);
    return ok;
}
