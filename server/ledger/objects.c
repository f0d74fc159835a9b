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
