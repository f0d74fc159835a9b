// Running SQL, for the ledger's own files.
#pragma once

#include <sqlite3.h>

#include "server/ledger/ledger.h"

// These two are set by schema.sql.
enum { APPLICATION_ID = 0x64697676, SCHEMA_VERSION = 3 };

// For a row of `leases`: its result was accepted, and still counts.
#define STANDS "outcome IS 'accepted' AND withdrawn IS NULL"

typedef struct GroupMember GroupMember;

struct Ledger {
    sqlite3 *database;
    char *path;
    int descriptor; // holds the writer's lock
    bool writable;
    int arriving;         // threads that wait for the lock; atomic
    double busy_since;    // when the lock was taken, or 0; atomic
    pthread_mutex_t lock; // guards all below
    pthread_cond_t settled;
    GroupMember *group; // the changes that wait for the open transaction's commit
    size_t group_size;
    Moment now;
    Error failure;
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
#define NO_VALUES ((Value){VALUE_END, .integer = 0})

// Binds the values to ?1, ?2 and so on. `sql` is a string literal: statements are kept by its
// address. NULL after a failure, which query_step accepts.
sqlite3_stmt *query_bind(Ledger *ledger, const char *sql, const Value *values);
bool query_step(Ledger *ledger, sqlite3_stmt *statement); // true if there is a row

// The statement at its first row, or NULL if it has none.
sqlite3_stmt *query_first(Ledger *ledger, const char *sql, const Value *values);

// The first column of the first row, or 0.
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

const char *column_text(sqlite3_stmt *row, int column); // "" for NULL
u128 column_count(sqlite3_stmt *row, int column);       // from decimal text
json_t *column_json(Ledger *ledger, sqlite3_stmt *row, int column);
Point column_point(Ledger *ledger, sqlite3_stmt *row, int column);
Span column_span(Ledger *ledger, sqlite3_stmt *row, int column); // it and the next
void column_tags(Ledger *ledger, sqlite3_stmt *row, int column, Tags *tags);
void column_hits(Ledger *ledger, sqlite3_stmt *row, int column, Span within, HitList *hits);
bool value_point(sqlite3_value *value, Point *point);

// schema.c. `version` is the database's, or 0 if it is empty.
void schema_set_up(Ledger *ledger, int64_t version, SearchTable searches);
