// The view of findings, in which long values are cut short unless one finding is asked for.
#include <stdlib.h>
#include <string.h>

#include "searches/names.h"
#include "server/views/source.h"

enum { LONGEST_TEXT = 200, SHOWN_AT_EACH_END = 40 };

// A finding may be a number of a million digits. Such long text is always ASCII.
static bool shorten(json_t *value) {
    size_t length = json_string_length(value);
    if (length <= LONGEST_TEXT) return false;
    const char *text = json_string_value(value);
    json_string_set(value, text_of("%.*s...%s (%zu characters)", SHOWN_AT_EACH_END, text,
                                   text + length - SHOWN_AT_EACH_END, length)
                               .text);
    return true;
}

// An entry that is identified by position is shown as its search's columns, which include the
// position.
static void explain(const Source *source, json_t *row) {
    const Search *search = source_search_of(source, row);
    const char *name = json_string_value(json_object_get(row, "list")),
               *place = json_string_value(json_object_get(row, "point"));
    Point at;
    if (!search || !name || !place || !point_read(&place, &at)) return;
    for (const ListForm *list = search->display.lists; list && list->name; list++)
        if (list->is_positional && !strcmp(list->name, name))
            json_object_set_new(row, "entry",
                                search->display.tabulate(at, name, json_object_get(row, "entry")));
}

// Returns the names of the lists that the query asks for, as a JSON array, for the caller to free.
static char *choose_lists(const Source *source) {
    const char *wanted = source->query->list.text;
    const bool is_notable = !strcmp(wanted, LIST_NOTABLE),
               is_verdicts = !strcmp(wanted, LIST_VERDICTS),
               is_named = *wanted && !is_notable && !is_verdicts;
    json_t *names = is_named || is_verdicts
                        ? json_pack("[s]", is_named ? wanted : LIST_PRIMES)
                        : json_pack("[s, s, s]", LIST_FACTORS, LIST_OTHER_FACTORS, LIST_PRIMES);
    for (size_t i = 0; !is_named && i < source->searches.count; i++)
        for (const ListForm *list = source->searches.items[i]->display.lists; list && list->name;
             list++)
            if (!is_notable || !list->is_routine) wire_append(&names, json_string(list->name));
    char *text = wire_dump(names);
    json_decref(names);
    return text;
}

json_t *make_findings(const Source *source) {
    RowFilter filter = source_filter_by_volunteer(source);
    NumberName name;
    Error ignored;
    char *lists = choose_lists(source);
    filter.lists = lists;
    filter.has_short_lists = !strcmp(source->query->list.text, LIST_VERDICTS);
    filter.number_name =
        number_name_read(&name, source->searches, filter.match, &ignored) ? name.text : NULL;
    json_t *page = lists ? ledger_view_findings(source->ledger, &filter) : NULL, *row, *member;
    number_name_clear(&name);
    free(lists);
    size_t i;
    const char *key;
    json_array_foreach (json_object_get(page, "findings"), i, row) {
        explain(source, row);
        json_t *entry = json_object_get(row, "entry");
        bool is_cut = !filter.finding && shorten(entry);
        json_object_foreach (entry, key, member) is_cut |= !filter.finding && shorten(member);
        json_object_set_new(row, "shortened", json_boolean(is_cut));
    }
    return page;
}
