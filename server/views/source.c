// The helpers that the makers of views share.
#include "server/views/source.h"

const Search *source_search_of(const Source *source, const json_t *row) {
    Error unknown;
    const char *name = json_string_value(json_object_get(row, "search"));
    return name ? search_find(source->searches, name, &unknown) : NULL;
}

void source_add_units(const Source *source, const json_t *rows) {
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        const Search *search = source_search_of(source, row);
        json_object_set_new(row, "unit", json_string(search ? search->display.work_unit : ""));
    }
}

RowFilter source_filter_by_volunteer(const Source *source) {
    RowFilter filter = source->filter;
    const char *name = source->query->volunteer.text;
    Account account = {0};
    if (*name && !ledger_account_find(source->ledger, name, &account)) {
        Error error;
        error_set(&error, ERROR_MISSING, "there is no volunteer named '%s'", name);
        ledger_fail(source->ledger, &error);
    }
    filter.account = account.id;
    return filter;
}
