// divvy audit: rechecks a ledger or an export, offline.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "server/audit/audit.h"
#include "server/ledger/ledger.h"

static void print_fault(const char *fault) {
    printf("Fault: %s\n", fault);
}

// An export is ASCII but for names, which the audit does not read. So dropping a byte order mark
// and NULs is all that it takes to read one that PowerShell has saved as UTF-16.
static bool take_line(Audit *audit, char *line, size_t size, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (line[i] && !(line[i] & 0x80)) line[kept++] = line[i];
    line[kept] = '\0';
    if (!line[strspn(line, " \t\r\n")]) return true;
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
    return !ferror(file) || FAIL(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
}

static bool read_file(Audit *audit, const Context *context, const char *path, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return FAIL(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    bool is_ledger = ungetc(getc(file), file) == 'S'; // as in "SQLite format 3"
    bool ok = is_ledger || read_export(audit, file, path, error);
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
