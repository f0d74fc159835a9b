// Opens a ledger without SQLite's shared memory, in one of two ways that its manual describes.
#include "server/ledger/unshared.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/file.h"

static bool has_beside(const char *name, const char *ending) {
    Path path;
    Error error;
    return path_format(&path, &error, "%s%s", name, ending) && access(path.text, F_OK) == 0;
}

// A backup has no write-ahead log at all, and is read as it is. Byte 18 of the header tells.
static bool uses_a_log(const char *name) {
    unsigned char header[19] = {0};
    FILE *file = fopen(name, "rbe");
    if (!file) return false;
    const bool is_read = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    return is_read && header[18] == 2;
}

bool unshared_is_needed(const char *path) {
    Path name;
    return realpath(path, name.text) &&
           !(has_beside(name.text, "-shm") && has_beside(name.text, "-wal")) &&
           uses_a_log(name.text) && access(dirname(name.text), W_OK) != 0;
}

// Only a URI can say that a file is immutable.
static int open_immutable(const char *name, sqlite3 **database) {
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (; *name; name++) sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*name);
    sqlite3_str_appendall(uri, "?immutable=1");
    char *text = sqlite3_str_finish(uri);
    const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
    const int status = text ? sqlite3_open_v2(text, database, flags, NULL) : SQLITE_NOMEM;
    sqlite3_free(text);
    return status;
}

// An immutable file's log would be ignored, and a coordinator that was killed leaves work there. In
// exclusive mode SQLite reads the log and keeps its index in private memory.
int unshared_open(const char *name, sqlite3 **database) {
    if (!has_beside(name, "-wal")) return open_immutable(name, database);
    const int status = sqlite3_open_v2(name, database, SQLITE_OPEN_READONLY, "unix-none");
    if (status != SQLITE_OK) return status;
    sqlite3_db_config(*database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return sqlite3_exec(*database, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
}

bool unshared_was_disturbed(int descriptor, const struct stat *before) {
    struct stat now;
    return fstat(descriptor, &now) != 0 || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != before->st_mtim.tv_nsec;
}
