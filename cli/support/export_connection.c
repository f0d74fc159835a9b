// Imports an export into a scratch ledger, whose files are removed as soon as it is open.
#include "cli/support/export_connection.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/support/export_file.h"
#include "common/base/file.h"
#include "server/ledger/import.h"

// Sets `*is_export` if the file at least begins as one.
static bool import_file(const Context *context, const char *path, const char *scratch,
                        bool *is_export, Error *error) {
    Import import = {.ledger = ledger_open(scratch, true, context->searches, error),
                     .searches = context->searches};
    if (!import.ledger) return false;
    ledger_begin(import.ledger, clock_now());
    bool is_ledger;
    bool ok = export_file_read(path, (RecordSink){import_take, &import}, &is_ledger, error) &&
              (import.has_ended || FAIL(error, ERROR_INPUT, "the export %s is cut short", path));
    Error ignored;
    ok = ledger_end(import.ledger, ok ? error : &ignored) && ok;
    ledger_close(import.ledger);
    if (ok && import.lacks_history)
        fputs("This export has no dates, and no counts of ringers, rejections or second runs, so "
              "those are shown as 0.\n",
              stderr);
    *is_export = import.has_begun;
    import_clear(&import);
    return ok;
}

static bool open_export(Connection *connection, const Context *context, const char *path,
                        bool *is_export, Error *error) {
    const char *temporary = environment_value("TMPDIR");
    Path folder, scratch;
    if (!path_format(&folder, error, "%s/divvy-XXXXXX", temporary ? temporary : "/tmp"))
        return false;
    if (!mkdtemp(folder.text))
        return FAIL(error, ERROR_SYSTEM, "cannot make %s: %s", folder.text, strerror(errno));
    bool ok = path_format(&scratch, error, "%s/export.db", folder.text) &&
              import_file(context, path, scratch.text, is_export, error) &&
              connection_open_ledger(connection, context, scratch.text, false, error);
    file_remove_matching(folder.text, "export.db*");
    rmdir(folder.text);
    return ok;
}

bool connection_open_ledger_or_export(Connection *connection, const Context *context,
                                      const char *path, Error *error) {
    if (connection_open_ledger(connection, context, path, false, error)) return true;
    struct stat facts;
    if (error->kind != ERROR_INPUT || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    Error failure = {0};
    bool is_export = false, ok = open_export(connection, context, path, &is_export, &failure);
    if (!ok && (is_export || failure.kind == ERROR_SYSTEM)) *error = failure;
    return ok;
}
