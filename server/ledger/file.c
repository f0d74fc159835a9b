// Opening and closing a ledger's file. Nothing is written to a file that is not one of ours.
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "server/ledger/query.h"

// These two are set by schema.sql.
enum { APPLICATION_ID = 0x64697676, SCHEMA_VERSION = 1 };

static const char SCHEMA[] = {
#include "schema.inc"
    0};

// Heartbeats are many and worth nothing after a restart, so they never reach the disk.
static const char PULSES[] = "CREATE TEMP TABLE pulses (lease INTEGER PRIMARY KEY, "
                             "job INTEGER NOT NULL, worker INTEGER NOT NULL, due REAL NOT NULL, "
                             "work REAL NOT NULL DEFAULT 0, rate REAL NOT NULL DEFAULT 0) STRICT;"
                             "CREATE INDEX temp.pulses_due ON pulses (due);"
                             "CREATE INDEX temp.pulses_job ON pulses (job);"
                             "CREATE INDEX temp.pulses_worker ON pulses (worker);";

// The room of a crowded job is learnt again from its next result.
static const char ROOMS[] =
    "CREATE TEMP TABLE rooms (job INTEGER PRIMARY KEY, work REAL NOT NULL) STRICT";

static bool refuse_stranger(const Ledger *ledger, Error *error) {
    return FAIL(error, ERROR_INPUT, "%s is not a divvy ledger", ledger->path);
}

static bool refuse_newer(const Ledger *ledger, int64_t version, Error *error) {
    return FAIL(error, ERROR_INPUT,
                "%s comes from a newer divvy (ledger version %lld; this one reads %d): upgrade",
                ledger->path, (long long)version, SCHEMA_VERSION);
}

// A first look without SQLite, which would leave files of its own beside what it refused.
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

// The lock is on the file itself, so that it holds under any of the file's names. Closing any
// descriptor of the file would drop SQLite's own locks, so this one is closed last.
static bool open_descriptor(Ledger *ledger, Error *error) {
    int flags = O_CLOEXEC | O_NONBLOCK | (ledger->writable ? O_RDWR | O_CREAT : O_RDONLY);
    ledger->descriptor = open(ledger->path, flags, 0600); // it holds the ringers
    struct stat facts;
    if (ledger->descriptor < 0 || fstat(ledger->descriptor, &facts) != 0)
        return FAIL(error, ERROR_INPUT, "cannot open the ledger %s: %s", ledger->path,
                    strerror(errno));

    if (!S_ISREG(facts.st_mode)) return refuse_stranger(ledger, error);
    if (!check_header(ledger, error)) return false;
    return !ledger->writable || file_lock(ledger->descriptor, 2) ||
           FAIL(error, ERROR_CONFLICT,
                "another divvy is using the ledger %s: stop it, or name another with --ledger",
                ledger->path);
}

static bool open_database(Ledger *ledger, Error *error) {
    // An absolute name, because SQLite gives ":memory:" and "file:..." meanings of their own.
    char *name = realpath(ledger->path, NULL);
    int flags =
        SQLITE_OPEN_NOMUTEX | (ledger->writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    int status = name ? sqlite3_open_v2(name, &ledger->database, flags, NULL) : SQLITE_CANTOPEN;
    free(name);
    if (status != SQLITE_OK)
        return FAIL(error, ERROR_INPUT, "cannot open the ledger %s: %s", ledger->path,
                    sqlite3_errstr(status));
    sqlite3_busy_timeout(ledger->database, 5000);
    return true;
}

static bool identify(Ledger *ledger, bool *is_empty, Error *error) {
    int64_t id = SELECT_INTEGER(ledger, "PRAGMA application_id", NO_VALUES);
    int64_t version = SELECT_INTEGER(ledger, "PRAGMA user_version", NO_VALUES);
    int64_t tables = SELECT_INTEGER(ledger, "SELECT count(*) FROM sqlite_schema", NO_VALUES);
    // The log may hold a newer version than the header did, with a schema that cannot even be read.
    if (version > SCHEMA_VERSION) return refuse_newer(ledger, version, error);
    if (ledger->failure.kind) {
        int code = sqlite3_errcode(ledger->database);
        *error = ledger->failure;
        if (code == SQLITE_CORRUPT) error->kind = ERROR_INPUT;
        return code == SQLITE_NOTADB ? refuse_stranger(ledger, error) : false;
    }
    *is_empty = !id && !version && !tables;
    return (id == APPLICATION_ID && version == SCHEMA_VERSION) || (*is_empty && ledger->writable) ||
           refuse_stranger(ledger, error);
}

static bool set_up(Ledger *ledger, bool is_empty, Error *error) {
    query_script(ledger, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; "
                         "PRAGMA temp_store = MEMORY");
    // The schema comes before the write-ahead log, so that it puts our id in the header at once.
    if (is_empty) {
        query_script(ledger, "BEGIN IMMEDIATE");
        query_script(ledger, SCHEMA);
        query_script(ledger, "COMMIT");
    }
    if (ledger->writable) query_script(ledger, "PRAGMA journal_mode = WAL");
    query_script(ledger, PULSES);
    query_script(ledger, ROOMS);
    *error = ledger->failure;
    return !error->kind;
}

Ledger *ledger_open(const char *path, bool writable, Error *error) {
    Ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger) return NO_MEMORY(error);
    ledger->path = strdup(path);
    ledger->descriptor = -1;
    ledger->writable = writable;
    pthread_mutex_init(&ledger->lock, NULL);
    bool is_empty = false;
    if ((ledger->path || FAIL_MEMORY(error)) && open_descriptor(ledger, error) &&
        open_database(ledger, error) && identify(ledger, &is_empty, error) &&
        set_up(ledger, is_empty, error))
        return ledger;
    ledger_close(ledger);
    return NULL;
}

void ledger_close(Ledger *ledger) {
    for (size_t i = 0; i < ledger->prepared.count; i++)
        sqlite3_finalize(ledger->prepared.items[i].statement);
    sqlite3_close(ledger->database);
    if (ledger->descriptor >= 0) close(ledger->descriptor);
    pthread_mutex_destroy(&ledger->lock);
    free(ledger->prepared.items);
    free(ledger->path);
    free(ledger);
}
