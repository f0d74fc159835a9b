// Cuts an export into lines, and parses each.
#include "cli/support/export_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/encoding.h"

// An export is ASCII except in names. If a line is not UTF-8, its other bytes are dropped, so that
// a name that was saved in a code page does not spoil the JSON.
static json_t *parse_line(char *line, size_t size, Error *error) {
    json_t *record = wire_parse(line, size, error);
    if (record) return record;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (!(line[i] & 0x80)) line[kept++] = line[i];
    return wire_parse(line, kept, error);
}

static bool take_line(RecordSink sink, char *line, size_t size, Error *error) {
    if (strspn(line, " \t\r\n" UTF8_MARK "\xc2\xa0") == size) return true;
    json_t *record = parse_line(line, size, error);
    bool ok = record && sink.take(sink.context, record, error);
    json_decref(record);
    return ok;
}

static bool read_export(RecordSink sink, FILE *file, const char *path, Error *error) {
    char *line = NULL;
    size_t room = 0, number = 0;
    bool ok = true;
    for (ssize_t size; ok && (size = getline(&line, &room, file)) >= 0; number++)
        ok = take_line(sink, line, (size_t)size, error);
    free(line);
    if (!ok) return FAIL(error, error->kind, "%s, line %zu: %s", path, number, error->message);
    return !ferror(file) || file_fail_to_read(path, error);
}

// UTF-16 cannot be cut into lines byte by byte, so such an export is first converted in memory.
static bool read_utf16_export(RecordSink sink, FILE *file, const char *path, Error *error) {
    Bytes text = {0};
    FILE *copy = open_memstream(&text.bytes, &text.size), *lines = NULL;
    for (int byte; copy && (byte = getc(file)) != EOF;) putc(byte, copy);
    bool ok = ((copy && fclose(copy) == 0) || FAIL_MEMORY(error)) &&
              (!ferror(file) || file_fail_to_read(path, error)) &&
              encoding_decode(&text, path, error) &&
              ((lines = fmemopen(text.bytes, text.size, "r")) || FAIL_MEMORY(error)) &&
              read_export(sink, lines, path, error);
    if (lines) fclose(lines);
    free(text.bytes);
    return ok;
}

// The first two bytes are put back and not read again, because the file may be a pipe.
bool export_file_read(const char *path, RecordSink sink, bool *is_ledger, Error *error) {
    *is_ledger = false;
    FILE *file = fopen(path, "rbe");
    if (!file) return file_fail_to_read(path, error);
    char start[3] = "";
    size_t size = fread(start, 1, 2, file);
    for (size_t i = size; i--;) ungetc((unsigned char)start[i], file);
    *is_ledger = *start == 'S'; // A ledger begins with "SQLite format 3".
    bool ok = *is_ledger ||
              (encoding_of((Bytes){start, size}, true) ? read_utf16_export
                                                       : read_export)(sink, file, path, error);
    fclose(file);
    return ok;
}
