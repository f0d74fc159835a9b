// Prints a ledger's findings as CSV. The keys of their entries become the columns, and any cell
// that a spreadsheet would run or alter is marked as text.
#include "cli/output/csv.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS_KEPT = 15 }; // A spreadsheet rounds a number that has more digits.

static const char *const BEFORE[] = {"job", "search", "title", "complete", "list"};
static const char *const AFTER[] = {"volunteer", "worker"};

static bool is_short_integer(const char *text) {
    const char *digits = text + (*text == '-');
    size_t length = strspn(digits, "0123456789");
    return length && length <= DIGITS_KEPT && !digits[length] &&
           (*digits != '0' || !strcmp(text, "0"));
}

static bool reads_as_date_or_truth(const char *text) {
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t i = 0; i < COUNT_OF(months); i++)
        if (!strncasecmp(text, months[i], 3) && strpbrk(text, "0123456789")) return true;
    return !strcasecmp(text, "true") || !strcasecmp(text, "false");
}

// Says whether a spreadsheet would show the cell as it is, and not run it or turn it into something
// else. A spreadsheet takes a power, such as 10^^10+23, for neither a number nor a date.
static bool is_safe(const char *text) {
    if (isalpha((unsigned char)*text)) return !reads_as_date_or_truth(text);
    return !*text || is_short_integer(text) || (isdigit((unsigned char)*text) && strchr(text, '^'));
}

// Semicolons and tabs are quoted too, since in some countries a spreadsheet splits there.
void csv_print_cell(const char *text, char end) {
    bool is_quoted = strpbrk(text, ",;\"\t\r\n");
    if (is_quoted) putchar('"');
    if (!is_safe(text)) putchar('\'');
    for (; *text; text++) {
        if (*text == '"') putchar('"');
        putchar(*text);
    }
    if (is_quoted) putchar('"');
    putchar(end);
}

static void print_text(const char *text) {
    csv_print_cell(text, ',');
}

static bool print_cell(const json_t *value, Error *error) {
    if (!value || json_is_null(value)) return putchar(','), true;
    if (json_is_boolean(value))
        return fputs(json_is_true(value) ? "true," : "false,", stdout), true;
    if (json_is_string(value)) return print_text(json_string_value(value)), true;
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
    if (!text) return FAIL_MEMORY(error);
    print_text(text);
    free(text);
    return true;
}

static bool note_keys(void *keys, const json_t *record, Error *error) {
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(record, "columns"), key, value) {
        size_t at = 0;
        int order = 1;
        while (at < json_array_size(keys) &&
               (order = strcmp(key, json_string_value(json_array_get(keys, at)))) > 0)
            at++;
        if (order && json_array_insert_new(keys, at, json_string(key)) != 0)
            return FAIL_MEMORY(error);
    }
    return true;
}

static bool print_row(void *keys, const json_t *record, Error *error) {
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(BEFORE); i++)
        ok = ok && print_cell(json_object_get(record, BEFORE[i]), error);
    for (size_t i = 0; i < json_array_size(keys); i++)
        ok = ok && print_cell(json_object_get(json_object_get(record, "columns"),
                                              json_string_value(json_array_get(keys, i))),
                              error);
    for (size_t i = 0; i < COUNT_OF(AFTER); i++)
        ok = ok && print_cell(json_object_get(record, AFTER[i]), error);
    puts(json_string_value(json_object_get(record, "found_at")));
    return ok;
}

void csv_export(Ledger *ledger, const Context *context, int64_t job) {
    json_t *keys = json_array();
    ledger_list_findings(ledger, context->searches, job, (RecordSink){note_keys, keys});
    for (size_t i = 0; i < COUNT_OF(BEFORE); i++) print_text(BEFORE[i]);
    for (size_t i = 0; i < json_array_size(keys); i++)
        print_text(json_string_value(json_array_get(keys, i)));
    for (size_t i = 0; i < COUNT_OF(AFTER); i++) print_text(AFTER[i]);
    puts("found_at");
    ledger_list_findings(ledger, context->searches, job, (RecordSink){print_row, keys});
    json_decref(keys);
}
