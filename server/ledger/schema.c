// Giving a database the current schema: from nothing, or from an older version.
#include "server/ledger/query.h"

static const char SCHEMA[] = {
#include "schema.sql.inc"
    0};

static const char TO_2[] = {
#include "server/ledger/migrations/2.sql.inc"
    0};

static const char TO_3[] = {
#include "server/ledger/migrations/3.sql.inc"
    0};

static const char TO_4[] = {
#include "server/ledger/migrations/4.sql.inc"
    0};

static const char TO_5[] = {
#include "server/ledger/migrations/5.sql.inc"
    0};

static const char TO_6[] = {
#include "server/ledger/migrations/6.sql.inc"
    0};

static const char *const MIGRATIONS[SCHEMA_VERSION + 1] = {
    [2] = TO_2, [3] = TO_3, [4] = TO_4, [5] = TO_5, [6] = TO_6};

// These tables are in memory alone. Heartbeats are many, and worth nothing after a restart. A job's
// work limit is learnt again from its next result. Only a mirror fills in the silent workers.
static const char IN_MEMORY[] =
    "CREATE TEMP TABLE heartbeats (lease INTEGER PRIMARY KEY, job INTEGER NOT NULL, "
    "account INTEGER NOT NULL, worker INTEGER NOT NULL, due REAL NOT NULL, last REAL NOT NULL, "
    "work REAL NOT NULL DEFAULT 0, rate REAL NOT NULL DEFAULT 0, repeats INTEGER NOT NULL, "
    "size REAL NOT NULL DEFAULT 0) STRICT;"
    "CREATE INDEX temp.heartbeats_due ON heartbeats (due);"
    "CREATE INDEX temp.heartbeats_job ON heartbeats (job, worker);"
    "CREATE INDEX temp.heartbeats_account ON heartbeats (account);"
    "CREATE INDEX temp.heartbeats_worker ON heartbeats (worker);"
    "CREATE TEMP TABLE silent_workers (worker INTEGER PRIMARY KEY) STRICT;"
    "CREATE TEMP TABLE work_limits (job INTEGER, account INTEGER, work REAL NOT NULL, "
    "PRIMARY KEY (job, account)) STRICT, WITHOUT ROWID";

// All steps are one transaction: if any fails, the ledger is as it was.
static void migrate(Ledger *ledger, int64_t version) {
    query_script(ledger, "BEGIN IMMEDIATE");
    if (!version) query_script(ledger, SCHEMA);
    for (int64_t next = version + 1; version && next <= SCHEMA_VERSION; next++)
        query_script(ledger, MIGRATIONS[next]);
    if (SELECT_INTEGER(ledger, "SELECT count(*) FROM pragma_foreign_key_check", NO_VALUES))
        query_fail(ledger, "it refers to rows that it lacks");
    query_script(ledger, text_of("PRAGMA user_version = %d; COMMIT", SCHEMA_VERSION).text);
    if (version && ledger->failure.kind)
        error_set(&ledger->failure, ledger->failure.kind,
                  "%s; it was not upgraded, and is unchanged", ledger->failure.message);
}

// In SQLite 3.37, a statement that writes a whole constant to a REAL column of a STRICT table fails
// at its second row, because the first row converted the constant in place. So versions before 3.40
// are told to compute constants afresh for each row.
static void avoid_shared_constants(Ledger *ledger) {
    const int factor_out_constants = 0x8;
    if (sqlite3_libversion_number() < 3040000)
        sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, ledger->database, factor_out_constants);
}

void schema_set_up(Ledger *ledger, int64_t version, SearchTable searches) {
    avoid_shared_constants(ledger);
    ledger->searches = searches;
    functions_define(ledger);
    query_script(ledger, "PRAGMA synchronous = FULL; PRAGMA cache_size = -32768; "
                         "PRAGMA wal_autocheckpoint = 2000; "
                         "PRAGMA journal_size_limit = 67108864");
    // The schema comes before the write-ahead log, so that it puts our id in the header at once.
    if (version < SCHEMA_VERSION) migrate(ledger, version);
    if (ledger->writable) query_script(ledger, "PRAGMA journal_mode = WAL");
    query_script(ledger, "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
    query_script(ledger, IN_MEMORY);
}
