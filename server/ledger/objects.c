// Turning the rows of a query into JSON objects.
#include "server/ledger/objects.h"

#include <math.h>
#include <string.h>

static json_t *cell(Ledger *ledger, sqlite3_stmt *row, int column, bool is_json) {
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER: return json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT: {
        double value = sqlite3_column_double(row, column);
        return isfinite(value) ? json_real(value) : json_null();
    }
    case SQLITE_BLOB: return json_string(point_text(column_point(ledger, row, column)).text);
    case SQLITE_NULL: return json_null();
    default:
        return is_json ? column_json(ledger, row, column) : json_string(column_text(row, column));
    }
}

void row_set(Ledger *ledger, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) query_fail_memory(ledger);
}

json_t *row_object(Ledger *ledger, sqlite3_stmt *row) {
    json_t *object = json_object();
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        if (!strcmp(name, ":")) continue;
        int length = (int)strcspn(name, ":");
        json_t *value = cell(ledger, row, i, name[length]);
        if (length)
            row_set(ledger, object, text_of("%.*s", length, name).text, value);
        else if (json_object_update_new(object, value) != 0)
            query_fail_memory(ledger);
    }
    return object;
}

json_t *rows_first(Ledger *ledger, sqlite3_stmt *rows) {
    return query_step(ledger, rows) ? row_object(ledger, rows) : NULL;
}

json_t *rows_list(Ledger *ledger, sqlite3_stmt *rows, int64_t limit) {
    json_t *items = json_array();
    while (limit-- && query_step(ledger, rows)) wire_append(&items, row_object(ledger, rows));
    return items;
}

json_t *rows_page(Ledger *ledger, const char *key, sqlite3_stmt *rows, Page page) {
    json_t *items = json_array(), *report = json_object();
    int64_t count = 0, last = 0;
    for (; count < page.limit && query_step(ledger, rows); count++) {
        last = sqlite3_column_int64(rows, 0);
        wire_append(&items, row_object(ledger, rows));
    }
    row_set(ledger, report, key, items);
    row_set(ledger, report, "next",
            count == page.limit && query_step(ledger, rows) ? json_integer(last) : json_null());
    return report;
}

json_t *rows_counted_page(Ledger *ledger, const char *key, sqlite3_stmt *rows, int64_t skip) {
    json_t *items = json_array(), *page = json_object();
    int64_t total = 0, end = skip;
    for (; query_step(ledger, rows); end++) {
        total = sqlite3_column_int64(rows, 0);
        wire_append(&items, row_object(ledger, rows));
    }
    row_set(ledger, page, key, items);
    row_set(ledger, page, "total", json_integer(total));
    row_set(ledger, page, "next", end < total ? json_integer(end) : json_null());
    return page;
}
