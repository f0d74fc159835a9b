// The ledger's state, and the helpers with which its own files run SQL.
#pragma once

#include <sqlite3.h>
#include <sys/types.h>

#include "common/base/flag.h"
#include "server/ledger/ledger.h"

// These two are set by schema.sql.
enum { APPLICATION_ID = 0x64697676, SCHEMA_VERSION = 6 };

// This condition holds for a row of `leases` whose result was accepted, and still counts.
#define STANDS "outcome IS 'accepted' AND withdrawn IS NULL"

// This is the invite of a lease's account. It is NULL, and so equal to nothing, if there is none.
#define INVITE_OF(lease)                                                                           \
    "(SELECT invite FROM leases AS x JOIN workers ON workers.id = x.worker "                       \
    "JOIN accounts ON accounts.id = account WHERE x.id = " lease ")"

// This condition holds for a row of `jobs` that passes the JobFilter in ?1 and ?2.
#define PASSES_FILTER                                                                              \
    "state = 'active' AND ?2 IN (0, id) AND search IN (SELECT key FROM json_each(?1)) "

// This one holds for a first run among those. Such a result is what coverage is made of.
#define COVERS STANDS " AND repeats IS NULL"

enum { OPEN_SCANS = 64 };

typedef struct GroupMember GroupMember;

typedef struct {
    dev_t device;
    ino_t inode;
} FileId;

// What health.c knows about a writable ledger's files. Any thread may read the flags.
typedef struct {
    FileId file, log; // These are the files that are open.
    Flag is_missing, is_disk_full, has_failed_write;
    bool is_rescued;
    double rescue_due; // A rescue that failed is tried again at this time.
    Error cure;
} HealthState;

struct Ledger {
    sqlite3 *database;
    char *path;
    int descriptor; // The descriptor holds the lock that keeps out other writers.
    bool writable;
    int arriving;         // This many threads wait for the lock. It changes atomically.
    double busy_since;    // The lock was taken at this time, or 0. It changes atomically.
    pthread_mutex_t lock; // The lock guards the members below.
    pthread_cond_t settled;
    GroupMember *group; // These changes wait for the open transaction's commit.
    size_t group_size;
    Moment now;
    Error failure;
    SearchTable searches;
    struct OpenScan {
        char *spec;
        Job *job;
    } scans[OPEN_SCANS]; // coverage.c keeps the scans that it has opened lately.
    HealthState health;
    struct {
        struct Prepared {
            const char *sql;
            sqlite3_stmt *statement;
        } * items;
        size_t count, capacity;
    } prepared;
};

typedef struct {
    enum {
        VALUE_END,
        VALUE_INTEGER,
        VALUE_REAL,
        VALUE_TEXT,
        VALUE_POINT,
        VALUE_HITS,
        VALUE_TAGS
    } type;
    union {
        int64_t integer;
        double real;
        const char *text;
        Point point;
        const HitList *hits;
        const Tags *tags;
    };
} Value;

#define INTEGER(x) ((Value){VALUE_INTEGER, .integer = (x)})
#define REAL(x) ((Value){VALUE_REAL, .real = (x)})
#define TEXT(x) ((Value){VALUE_TEXT, .text = (x)})
#define POINT(x) ((Value){VALUE_POINT, .point = (x)})
#define HITS(x) ((Value){VALUE_HITS, .hits = (x)})
#define TAGS(x) ((Value){VALUE_TAGS, .tags = (x)})
#define INDEX(x) INTEGER((int64_t)((x) ^ (uint64_t)1 << 63)) // It binds the index of a number.
#define NO_VALUES ((Value){VALUE_END, .integer = 0})

// Binds the values to ?1, ?2 and so on. `sql` must be a string literal, since prepared statements
// are kept by its address. Returns NULL after a failure, which query_step accepts.
sqlite3_stmt *query_bind(Ledger *ledger, const char *sql, const Value *values);
bool query_step(Ledger *ledger, sqlite3_stmt *statement); // It is true if there is a row.

// Returns the statement at its first row, or NULL if it has none.
sqlite3_stmt *query_first(Ledger *ledger, const char *sql, const Value *values);

// These return the first column of the first row, or 0.
int64_t query_integer(Ledger *ledger, const char *sql, const Value *values);
double query_real(Ledger *ledger, const char *sql, const Value *values);

// Runs a statement to its end, and returns how many rows it changed.
int query_run(Ledger *ledger, const char *sql, const Value *values);

#define VALUES(...) ((const Value[]){__VA_ARGS__, NO_VALUES})
#define SELECT_ALL(ledger, sql, ...) query_bind(ledger, sql, VALUES(__VA_ARGS__))
#define SELECT_ONE(ledger, sql, ...) query_first(ledger, sql, VALUES(__VA_ARGS__))
#define SELECT_INTEGER(ledger, sql, ...) query_integer(ledger, sql, VALUES(__VA_ARGS__))
#define SELECT_REAL(ledger, sql, ...) query_real(ledger, sql, VALUES(__VA_ARGS__))
#define RUN(ledger, sql, ...) query_run(ledger, sql, VALUES(__VA_ARGS__))

void query_script(Ledger *ledger, const char *sql);
void query_fail(Ledger *ledger, const char *cause);
void query_fail_memory(Ledger *ledger);

const char *column_text(sqlite3_stmt *row, int column); // NULL gives "".
u128 column_count(sqlite3_stmt *row, int column);       // The column is decimal text.
uint64_t column_index(sqlite3_stmt *row, int column);
json_t *column_json(Ledger *ledger, sqlite3_stmt *row, int column);
Point column_point(Ledger *ledger, sqlite3_stmt *row, int column);
Span column_span(Ledger *ledger, sqlite3_stmt *row, int column); // It reads two columns.
void column_tags(Ledger *ledger, sqlite3_stmt *row, int column, Tags *tags);
void column_hits(Ledger *ledger, sqlite3_stmt *row, int column, Span within, HitList *hits);
bool value_point(sqlite3_value *value, Point *point);

// These are in coverage.c. The first gives a span's value for the column `class`.
unsigned span_class(Span span);
void scans_close(Ledger *ledger);

// Opens the spec of a scan, or of a job if `key` is not above 0. The key picks its place in the
// cache.
Job *ledger_spec_open(Ledger *ledger, int64_t key, const char *spec, Error *error);

// These queries are in invariants.c. Each row that one returns is a fault.
extern const char *const INVARIANTS[];
extern const size_t INVARIANT_COUNT;

// Defines the SQL functions of functions.c, which the migrations and the audit use.
void functions_define(Ledger *ledger);

// Creates or upgrades the schema, in schema.c. `version` is the database's, or 0 if it is empty.
void schema_set_up(Ledger *ledger, int64_t version, SearchTable searches);

// health.c

// Refuses to make a new ledger in the place of one that was lost and has a rescue copy.
bool health_may_create(const char *path, Error *error);
void health_note_files(Ledger *ledger);

// Says whether the ledger's paths still name the files that were noted.
bool health_has_files(Ledger *ledger);

// Saves a rescue copy unless there is one, and gives the error that names it. Call it between two
// transactions.
void health_rescue(Ledger *ledger, Error *error);

// Opens the database `name`, and copies the ledger into it, in backup.c. Returns SQLite's status.
int copy_database(const Ledger *ledger, const char *name, sqlite3 **copy);
