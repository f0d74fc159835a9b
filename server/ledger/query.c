// Preparing and running SQL statements, and converting values to and from columns.
#include "server/ledger/query.h"

#include <stdlib.h>

#include "common/base/list.h"
#include "common/math/number.h"

enum { POINT_BYTES = 24, HIT_BYTES = 32, TAG_BYTES = 8 };

void ledger_fail(Ledger *ledger, const Error *error) {
    if (!ledger->failure.kind) ledger->failure = *error;
}

void query_fail(Ledger *ledger, const char *cause) {
    if (!ledger->failure.kind)
        error_set(&ledger->failure, ERROR_SYSTEM, "the ledger %s failed: %s", ledger->path, cause);
}

static bool check(Ledger *ledger, int status) {
    if (status != SQLITE_OK) query_fail(ledger, sqlite3_errmsg(ledger->database));
    if (status == SQLITE_FULL || status == SQLITE_IOERR)
        flag_set(&ledger->health.has_failed_write, true);
    return status == SQLITE_OK;
}

void query_fail_memory(Ledger *ledger) {
    query_fail(ledger, "out of memory");
}

void query_script(Ledger *ledger, const char *sql) {
    if (!ledger->failure.kind) check(ledger, sqlite3_exec(ledger->database, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(Ledger *ledger, const char *sql) {
    for (size_t i = 0; i < ledger->prepared.count; i++)
        if (ledger->prepared.items[i].sql == sql) return ledger->prepared.items[i].statement;
    struct Prepared added = {sql, NULL};
    if (!check(ledger, sqlite3_prepare_v2(ledger->database, sql, -1, &added.statement, NULL)))
        return NULL;
    if (LIST_PUSH(&ledger->prepared, added)) return added.statement;
    sqlite3_finalize(added.statement);
    query_fail_memory(ledger);
    return NULL;
}

static unsigned char *put(unsigned char *at, u128 value, size_t bytes) {
    while (bytes--) *at++ = (unsigned char)(value >> 8 * bytes);
    return at;
}

static u128 get(const unsigned char *at, size_t bytes) {
    u128 value = 0;
    while (bytes--) value = value << 8 | *at++;
    return value;
}

static unsigned char *put_point(unsigned char *at, Point point) {
    return put(put(at, point.row, 8), point.column, 16);
}

static Point get_point(const unsigned char *at) {
    return (Point){(uint64_t)get(at, 8), get(at + 8, 16)};
}

static int bind_blob(sqlite3_stmt *statement, int index, Value value) {
    size_t hits = value.type == VALUE_HITS ? value.hits->count : 0;
    unsigned char *bytes = malloc(hits * HIT_BYTES + (size_t)TAG_SLOTS * TAG_BYTES), *at = bytes;
    if (!bytes) return SQLITE_NOMEM;
    if (value.type == VALUE_POINT) at = put_point(at, value.point);
    for (size_t i = 0; value.type == VALUE_TAGS && i < TAG_SLOTS; i++)
        at = put(at, value.tags->slots[i], TAG_BYTES);
    for (size_t i = 0; i < hits; i++)
        at = put(put_point(at, value.hits->items[i].at), value.hits->items[i].value, 8);
    return sqlite3_bind_blob(statement, index, bytes, (int)(at - bytes), free);
}

static int bind(sqlite3_stmt *statement, int index, Value value) {
    switch (value.type) {
    case VALUE_INTEGER: return sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_REAL: return sqlite3_bind_double(statement, index, value.real);
    case VALUE_TEXT: return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_TRANSIENT);
    default: return bind_blob(statement, index, value);
    }
}

sqlite3_stmt *query_bind(Ledger *ledger, const char *sql, const Value *values) {
    sqlite3_stmt *statement = ledger->failure.kind ? NULL : prepare(ledger, sql);
    if (!statement) return NULL;
    sqlite3_reset(statement);
    for (int i = 0; values[i].type != VALUE_END; i++) {
        int status = bind(statement, i + 1, values[i]);
        if (status != SQLITE_OK) query_fail(ledger, sqlite3_errstr(status));
    }
    return statement;
}

bool query_step(Ledger *ledger, sqlite3_stmt *statement) {
    if (ledger->failure.kind) return false;
    int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) check(ledger, status);
    return status == SQLITE_ROW;
}

sqlite3_stmt *query_first(Ledger *ledger, const char *sql, const Value *values) {
    sqlite3_stmt *statement = query_bind(ledger, sql, values);
    return query_step(ledger, statement) ? statement : NULL;
}

int64_t query_integer(Ledger *ledger, const char *sql, const Value *values) {
    sqlite3_stmt *row = query_first(ledger, sql, values);
    int64_t value = row ? sqlite3_column_int64(row, 0) : 0;
    if (row) sqlite3_reset(row);
    return value;
}

double query_real(Ledger *ledger, const char *sql, const Value *values) {
    sqlite3_stmt *row = query_first(ledger, sql, values);
    double value = row ? sqlite3_column_double(row, 0) : 0;
    if (row) sqlite3_reset(row);
    return value;
}

int query_run(Ledger *ledger, const char *sql, const Value *values) {
    sqlite3_stmt *statement = query_bind(ledger, sql, values);
    while (query_step(ledger, statement)) continue;
    return ledger->failure.kind ? 0 : sqlite3_changes(ledger->database);
}

const char *column_text(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

u128 column_count(sqlite3_stmt *row, int column) {
    const char *text = column_text(row, column);
    u128 count;
    return number_read_decimal(&text, &count) ? count : 0;
}

uint64_t column_index(sqlite3_stmt *row, int column) {
    return (uint64_t)sqlite3_column_int64(row, column) ^ (uint64_t)1 << 63;
}

json_t *column_json(Ledger *ledger, sqlite3_stmt *row, int column) {
    json_t *json = json_loads(column_text(row, column), JSON_DECODE_ANY, NULL);
    if (!json) query_fail(ledger, "it holds damaged JSON");
    return json;
}

// Returns a BLOB and counts its items. It fails the transaction unless there are at least `least`
// whole items of `size` bytes.
static const unsigned char *column_items(Ledger *ledger, sqlite3_stmt *row, int column, size_t size,
                                         size_t least, size_t *count) {
    const unsigned char *bytes = sqlite3_column_blob(row, column);
    size_t length = (size_t)sqlite3_column_bytes(row, column);
    bool whole = length % size == 0 && length / size >= least;
    if (!whole) query_fail(ledger, "it holds a damaged value");
    *count = whole ? length / size : 0;
    return bytes;
}

Point column_point(Ledger *ledger, sqlite3_stmt *row, int column) {
    size_t count;
    const unsigned char *bytes = column_items(ledger, row, column, POINT_BYTES, 1, &count);
    return count ? get_point(bytes) : (Point){0, 0};
}

Span column_span(Ledger *ledger, sqlite3_stmt *row, int column) {
    return (Span){column_point(ledger, row, column), column_point(ledger, row, column + 1)};
}

void column_tags(Ledger *ledger, sqlite3_stmt *row, int column, Tags *tags) {
    size_t count;
    const unsigned char *bytes = column_items(ledger, row, column, TAG_BYTES, TAG_SLOTS, &count);
    for (size_t i = 0; count && i < TAG_SLOTS; i++)
        tags->slots[i] = (uint64_t)get(bytes + i * TAG_BYTES, TAG_BYTES);
}

void column_hits(Ledger *ledger, sqlite3_stmt *row, int column, Span within, HitList *hits) {
    size_t count;
    const unsigned char *bytes = column_items(ledger, row, column, HIT_BYTES, 0, &count);
    for (size_t i = 0; i < count; i++, bytes += HIT_BYTES) {
        Hit hit = {get_point(bytes), (uint64_t)get(bytes + POINT_BYTES, 8)};
        if (span_holds(within, hit.at) && !LIST_PUSH(hits, hit)) query_fail_memory(ledger);
    }
}

bool value_point(sqlite3_value *value, Point *point) {
    const unsigned char *bytes = sqlite3_value_blob(value);
    if (sqlite3_value_bytes(value) != POINT_BYTES) return false;
    *point = get_point(bytes);
    return true;
}
