// `divvy audit` rechecks a ledger or an export of one, with no coordinator. This file reads the
// records, and server/audit/ checks them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "common/base/encoding.h"
#include "server/audit/audit.h"
#include "server/ledger/ledger.h"

static void print_fault(const char *fault) {
    printf("Fault: %s\n", fault);
}

// An export is ASCII except in names, which the audit does not read. The other bytes are dropped,
// so that neither a byte order mark nor a name that was saved in a code page spoils the JSON.
static bool take_line(Audit *audit, char *line, size_t size, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (!(line[i] & 0x80)) line[kept++] = line[i];
    line[kept] = '\0';
    if (strspn(line, " \t\r\n") == kept) return true;
    json_t *record = wire_parse(line, kept, error);
    bool ok = record && audit_take(audit, record, error);
    json_decref(record);
    return ok;
}

static bool read_export(Audit *audit, FILE *file, const char *path, Error *error) {
    char *line = NULL;
    size_t room = 0, number = 0;
    bool ok = true;
    for (ssize_t size; ok && (size = getline(&line, &room, file)) >= 0; number++)
        ok = take_line(audit, line, (size_t)size, error);
    free(line);
    if (!ok) return FAIL(error, error->kind, "%s, line %zu: %s", path, number, error->message);
    return !ferror(file) || file_fail_to_read(path, error);
}

// UTF-16 cannot be cut into lines byte by byte, so such an export is first converted in memory.
static bool read_utf16_export(Audit *audit, FILE *file, const char *path, Error *error) {
    Bytes text = {0};
    FILE *copy = open_memstream(&text.bytes, &text.size), *lines = NULL;
    for (int byte; copy && (byte = getc(file)) != EOF;) putc(byte, copy);
    bool ok = ((copy && fclose(copy) == 0) || FAIL_MEMORY(error)) &&
              (!ferror(file) || file_fail_to_read(path, error)) &&
              encoding_decode(&text, path, error) &&
              ((lines = fmemopen(text.bytes, text.size, "r")) || FAIL_MEMORY(error)) &&
              read_export(audit, lines, path, error);
    if (lines) fclose(lines);
    free(text.bytes);
    return ok;
}

// The first two bytes are put back and not read again, because the file may be a pipe.
static bool read_file(Audit *audit, const Context *context, const char *path, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return file_fail_to_read(path, error);
    char start[3] = "";
    size_t size = fread(start, 1, 2, file);
    for (size_t i = size; i--;) ungetc((unsigned char)start[i], file);
    bool is_ledger = *start == 'S'; // A ledger begins with "SQLite format 3".
    bool ok = is_ledger ||
              (encoding_of((Bytes){start, size}, true) ? read_utf16_export
                                                       : read_export)(audit, file, path, error);
    fclose(file);
    return is_ledger ? ledger_export(path, context->searches, true, (RecordSink){audit_take, audit},
                                     error)
                     : ok;
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    if (arguments->word_count && arguments_has(arguments, "ledger"))
        return FAIL(error, ERROR_INPUT, "name one file to audit");
    const char *path = arguments->word_count ? arguments->words[0]
                                             : arguments_get(arguments, "ledger", DEFAULT_LEDGER);
    Audit *audit = audit_begin(context->searches, print_fault, error);
    if (!audit) return false;
    bool ok = read_file(audit, context, path, error);
    AuditCounts counts = audit_end(audit, ok);
    if (!ok) return false;
    printf("Audited %s, %s, %s and %s: %s.\n", text_count((double)counts.jobs, "job").text,
           text_count((double)counts.units, "unit").text,
           text_count((double)counts.hits, "hit").text,
           text_count((double)counts.factors, "factor").text,
           counts.faults ? text_count((double)counts.faults, "fault").text : "no fault");
    if (counts.faults) context->exit_status = EXIT_FAILED;
    return true;
}

static const Option OPTIONS[] = {OPTION_LEDGER_TO_READ, OPTIONS_END};

const Command COMMAND_AUDIT = {
    .name = "audit",
    .usage = "[FILE]",
    .summary = "Recheck a ledger or an export, and name each fault. Exits with 1 if there is any.",
    .options = OPTIONS,
    .most_words = 1,
    .run = run,
};
