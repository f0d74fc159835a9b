// Noticing that the ledger's files have gone.
//
// A file that is deleted while it is open still takes writes, and they vanish when it is closed. So
// before each commit, the ledger's paths must still name the files that are open. If they do not,
// every change is refused, and what the open files hold is saved to a rescue copy.
#include "server/ledger/health.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "server/ledger/query.h"

enum { RESCUE_RETRY_SECONDS = 10, MOST_RESCUE_COPIES = 100 };

static const char RESCUE_ENDING[] = ".rescue";

static FileId id_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? (FileId){facts.st_dev, facts.st_ino} : (FileId){0, 0};
}

static bool is_at(FileId file, const char *path) {
    FileId found = id_of(path);
    return found.device == file.device && found.inode == file.inode;
}

static const char *file_path(const Ledger *ledger) {
    return sqlite3_db_filename(ledger->database, "main");
}

// SQLite opens the write-ahead log at the first read.
void health_note_files(Ledger *ledger) {
    SELECT_INTEGER(ledger, "SELECT count(*) FROM sqlite_schema", NO_VALUES);
    ledger->health.file = id_of(file_path(ledger));
    ledger->health.log = id_of(sqlite3_filename_wal(file_path(ledger)));
}

bool health_may_create(const char *path, Error *error) {
    Path rescue;
    return access(path, F_OK) == 0 ||
           (path_format(&rescue, error, "%s%s", path, RESCUE_ENDING) &&
            (access(rescue.text, F_OK) != 0 ||
             FAIL(error, ERROR_INPUT,
                  "the ledger %s is missing, but %s has its work: name that with --ledger, or "
                  "move it away to begin a new ledger",
                  path, rescue.text)));
}

static bool save_in(Ledger *ledger, const char *folder, Path *copy, Error *error) {
    const char *path = file_path(ledger), *name = folder ? strrchr(path, '/') : path;
    error->kind = ERROR_CONFLICT;
    for (int number = 1; error->kind == ERROR_CONFLICT && number <= MOST_RESCUE_COPIES; number++)
        if (path_format(copy, error, "%s%s%s%s", folder ? folder : "", name, RESCUE_ENDING,
                        number > 1 ? text_of("%d", number).text : "") &&
            ledger_backup(ledger, copy->text, error))
            return true;
    return false;
}

// The checkpoint empties the write-ahead log into the open file, wherever that is now. SQLite would
// otherwise apply the log to whichever file next has the ledger's name.
static void rescue(Ledger *ledger) {
    static const char *const folders[] = {NULL, ".", "/var/tmp"}; // NULL is the ledger's own.
    HealthState *health = &ledger->health;
    Path copy;
    Error error;
    for (size_t i = 0; !health->is_rescued && i < COUNT_OF(folders); i++)
        health->is_rescued = save_in(ledger, folders[i], &copy, &error);
    sqlite3_wal_checkpoint_v2(ledger->database, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    health->rescue_due = clock_seconds() + RESCUE_RETRY_SECONDS;
    if (health->is_rescued)
        error_set(&health->cure, ERROR_SYSTEM,
                  "All acknowledged work is saved in %s: stop divvy, and start it with that file "
                  "as its --ledger",
                  copy.text);
    else
        error_set(&health->cure, ERROR_SYSTEM,
                  "Do not stop divvy before it has saved a copy, which it keeps trying: %s",
                  error.message);
}

bool health_has_files(Ledger *ledger) {
    HealthState *health = &ledger->health;
    bool has_them = is_at(health->file, file_path(ledger)) &&
                    is_at(health->log, sqlite3_filename_wal(file_path(ledger)));
    if (has_them) health->is_rescued = false, health->rescue_due = 0;
    flag_set(&health->is_missing, !has_them);
    return has_them;
}

void health_rescue(Ledger *ledger, Error *error) {
    HealthState *health = &ledger->health;
    if (!health->is_rescued && clock_seconds() >= health->rescue_due) rescue(ledger);
    error_set(error, ERROR_SYSTEM, "%s%s was deleted, moved or replaced while in use. %s",
              ledger->path, is_at(health->file, file_path(ledger)) ? "-wal" : "",
              health->cure.message);
}

LedgerHealth ledger_health(const Ledger *ledger) {
    const HealthState *health = &ledger->health;
    if (flag_is_raised(&health->is_missing)) return LEDGER_MISSING;
    return flag_is_raised(&health->is_disk_full) || flag_is_raised(&health->has_failed_write)
               ? LEDGER_UNWRITABLE
               : LEDGER_SOUND;
}
