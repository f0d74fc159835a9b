// Opening and closing a ledger's file. A file that is not ours is never written to.
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "server/ledger/query.h"
#include "server/ledger/unshared.h"
#include "server/ledger/views.h"

static bool refuse_stranger(const Ledger *ledger, Error *error) {
    return FAIL(error, ERROR_INPUT, "%s is not a divvy ledger", ledger->path);
}

static bool refuse_newer(const Ledger *ledger, int64_t version, Error *error) {
    return FAIL(error, ERROR_INPUT,
                "%s comes from a newer divvy (ledger version %lld; this one reads %d): upgrade",
                ledger->path, (long long)version, SCHEMA_VERSION);
}

// Takes a first look without SQLite, which would leave files of its own beside a file that is then
// refused.
static bool check_header(const Ledger *ledger, Error *error) {
    static const char magic[] = "SQLite format 3";
    struct {
        char magic[sizeof magic], others[44];
        uint32_t user_version, vacuum, application_id;
    } header = {0};
    if (pread(ledger->descriptor, &header, sizeof header, 0) == 0) return true;
    if (memcmp(header.magic, magic, sizeof magic) != 0 ||
        be32toh(header.application_id) != APPLICATION_ID)
        return refuse_stranger(ledger, error);
    uint32_t version = be32toh(header.user_version);
    return version <= SCHEMA_VERSION || refuse_newer(ledger, version, error);
}

static bool lock_out_other_writers(const Ledger *ledger, Error *error) {
    const LockOutcome outcome = file_take_database_lock(ledger->descriptor, 2);
    if (outcome == LOCK_UNSUPPORTED)
        return FAIL(error, ERROR_INPUT,
                    "cannot lock the ledger %s (%s): name a file on a local disk with --ledger",
                    ledger->path, strerror(errno));
    return outcome == LOCK_TAKEN ||
           FAIL(error, ERROR_CONFLICT,
                "another divvy is using the ledger %s: stop it, or name another with --ledger",
                ledger->path);
}

// The lock is on the file itself, so that it holds under any of the file's names. Closing any
// descriptor of the file would drop SQLite's own locks, so this one is closed last.
static bool open_descriptor(Ledger *ledger, Error *error) {
    if (ledger->writable && !health_may_create(ledger->path, error)) return false;
    int flags = O_CLOEXEC | O_NONBLOCK | (ledger->writable ? O_RDWR | O_CREAT : O_RDONLY);
    ledger->descriptor = open(ledger->path, flags, 0600); // It holds the ringers.
    struct stat facts;
    if (ledger->descriptor < 0 || fstat(ledger->descriptor, &facts) != 0)
        return FAIL(error, ERROR_INPUT, "cannot open the ledger %s: %s", ledger->path,
                    strerror(errno));

    if (!S_ISREG(facts.st_mode)) return refuse_stranger(ledger, error);
    if (!check_header(ledger, error)) return false;
    return !ledger->writable || lock_out_other_writers(ledger, error);
}

static bool open_database(Ledger *ledger, bool is_unshared, Error *error) {
    // Counting memory costs a lock for each allocation. After the first open this does nothing.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    // The name is made absolute, because SQLite gives ":memory:" and "file:..." meanings of their
    // own.
    char *name = realpath(ledger->path, NULL);
    int flags =
        SQLITE_OPEN_NOMUTEX | (ledger->writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    int status = !name         ? SQLITE_CANTOPEN
                 : is_unshared ? unshared_open(name, &ledger->database)
                               : sqlite3_open_v2(name, &ledger->database, flags, NULL);
    free(name);
    if (status != SQLITE_OK)
        return FAIL(error, ERROR_INPUT, "cannot open the ledger %s: %s", ledger->path,
                    sqlite3_errstr(status));
    sqlite3_busy_timeout(ledger->database, 5000);
    return true;
}

// Gives the schema's version, or 0 for an empty database.
static bool identify(Ledger *ledger, int64_t *version, Error *error) {
    int64_t id = SELECT_INTEGER(ledger, "PRAGMA application_id", NO_VALUES);
    *version = SELECT_INTEGER(ledger, "PRAGMA user_version", NO_VALUES);
    int64_t tables = SELECT_INTEGER(ledger, "SELECT count(*) FROM sqlite_schema", NO_VALUES);
    // The log may hold a newer version than the header did, with a schema that cannot even be read.
    if (*version > SCHEMA_VERSION) return refuse_newer(ledger, *version, error);
    if (ledger->failure.kind) {
        int code = sqlite3_errcode(ledger->database);
        *error = ledger->failure;
        if (code == SQLITE_CORRUPT) error->kind = ERROR_INPUT;
        return code == SQLITE_NOTADB ? refuse_stranger(ledger, error) : false;
    }
    bool is_empty = !id && !*version && !tables;
    return (id == APPLICATION_ID && *version > 0) || (is_empty && ledger->writable) ||
           refuse_stranger(ledger, error);
}

static void close_database(Ledger *ledger) {
    for (; ledger->prepared.count; ledger->prepared.count--)
        sqlite3_finalize(ledger->prepared.items[ledger->prepared.count - 1].statement);
    sqlite3_close(ledger->database);
}

// The empty name gives a temporary file that SQLite removes.
static void read_from_copy(Ledger *ledger) {
    sqlite3 *copy;
    int status = copy_database(ledger, "", &copy);
    if (status != SQLITE_OK) query_fail(ledger, sqlite3_errstr(status));
    close_database(ledger);
    ledger->database = copy;
}

static Ledger *allocate(const char *path, bool writable, Error *error) {
    Ledger *ledger = calloc(1, sizeof *ledger);
    if (ledger) ledger->path = strdup(path);
    if (!ledger || !ledger->path) return free(ledger), NO_MEMORY(error);
    ledger->descriptor = -1;
    ledger->writable = writable;
    pthread_mutex_init(&ledger->lock, NULL);
    pthread_cond_init(&ledger->settled, NULL);
    return ledger;
}

Ledger *ledger_open(const char *path, bool writable, SearchTable searches, Error *error) {
    Ledger *ledger = allocate(path, writable, error);
    if (!ledger) return NULL;
    int64_t version = 0;
    struct stat before;
    const bool is_unshared = !writable && stat(path, &before) == 0 && unshared_is_needed(path);
    if (open_descriptor(ledger, error) && open_database(ledger, is_unshared, error) &&
        identify(ledger, &version, error)) {
        if (is_unshared || (!writable && version < SCHEMA_VERSION)) read_from_copy(ledger);
        if (is_unshared && unshared_was_disturbed(ledger->descriptor, &before))
            query_fail(ledger, "a coordinator started while it was being read: try again");
        schema_set_up(ledger, version, searches);
        if (writable) health_note_files(ledger);
        if (!ledger->failure.kind) return ledger;
        *error = ledger->failure;
    }
    ledger_close(ledger);
    return NULL;
}

// A mirror has no descriptor of its own, since closing one would drop the writer's locks.
Ledger *ledger_open_mirror(const Ledger *ledger, Error *error) {
    Ledger *mirror = allocate(ledger->path, false, error);
    if (!mirror) return NULL;
    if (open_database(mirror, false, error)) {
        schema_set_up(mirror, SCHEMA_VERSION, ledger->searches);
        if (!mirror->failure.kind) return mirror;
        *error = mirror->failure;
    }
    ledger_close(mirror);
    return NULL;
}

void ledger_close(Ledger *ledger) {
    Error ignored;
    if (ledger->health.file.inode && !health_has_files(ledger)) health_rescue(ledger, &ignored);
    close_database(ledger);
    if (ledger->descriptor >= 0) close(ledger->descriptor);
    pthread_cond_destroy(&ledger->settled);
    pthread_mutex_destroy(&ledger->lock);
    scans_close(ledger);
    free(ledger->prepared.items);
    free(ledger->path);
    free(ledger);
}
