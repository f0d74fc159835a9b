// Copying a ledger, even while it is in use.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "server/ledger/query.h"

// Copies in one step, and so from one snapshot. A copy in several steps would start again after
// every write.
int copy_database(const Ledger *ledger, const char *name, sqlite3 **copy) {
    int status = sqlite3_open_v2(name, copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    sqlite3_backup *backup =
        status ? NULL : sqlite3_backup_init(*copy, "main", ledger->database, "main");
    if (!backup) return status ? status : sqlite3_errcode(*copy);
    status = sqlite3_backup_step(backup, -1);
    int ending = sqlite3_backup_finish(backup);
    return status == SQLITE_DONE ? ending : status;
}

// Refuses a name that is taken. A log left beside an old file of this name would be played into the
// new one.
static bool is_free(const char *path, Error *error) {
    static const char *const endings[] = {"", "-wal", "-journal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        Path taken;
        struct stat facts;
        if (!path_format(&taken, error, "%s%s", path, endings[i])) return false;
        if (lstat(taken.text, &facts) == 0)
            return FAIL(error, ERROR_CONFLICT, "%s exists: name a new file for the backup",
                        taken.text);
    }
    return true;
}

bool ledger_backup(Ledger *ledger, const char *path, Error *error) {
    Path draft;
    if (!is_free(path, error) ||
        !path_format(&draft, error, "%s%s.XXXXXX", *path == '/' ? "" : "./", path))
        return false;
    int descriptor = mkstemp(draft.text);
    if (descriptor < 0)
        return FAIL(error, ERROR_INPUT, "cannot write %s: %s", path, strerror(errno));
    close(descriptor);
    sqlite3 *copy;
    int status = copy_database(ledger, draft.text, &copy);
    // Without a log of its own, the copy is one file, and can be read on a disk that is read-only.
    if (status == SQLITE_OK)
        status = sqlite3_exec(copy, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    sqlite3_close(copy);
    if (status == SQLITE_OK) return file_publish(draft.text, path, error);
    unlink(draft.text);
    return FAIL(error, ERROR_SYSTEM, "cannot write %s: %s", path, sqlite3_errstr(status));
}
