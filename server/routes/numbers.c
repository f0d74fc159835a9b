// The routes that say what the ledger knows about numbers.
#include "server/ledger/numbers.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"
#include "server/routes/handlers.h"
#include "server/url_query.h"

enum { LARGEST_PAGE_OF_NUMBERS = 1000 };

static json_t *refuse(Ledger *ledger, ErrorKind kind, const char *message) {
    Error error;
    error_set(&error, kind, "%s", message);
    ledger_fail(ledger, &error);
    return NULL;
}

// A plus sign in a path stands for itself.
json_t *get_number(Ledger *ledger, Query query) {
    char *name = strndup(query.rest, strcspn(query.rest, "?"));
    if (!name) return refuse(ledger, ERROR_SYSTEM, "out of memory");
    size_t length = MHD_http_unescape(name);
    json_t *report = length == strlen(name)
                         ? ledger_report_number(ledger, name)
                         : refuse(ledger, ERROR_INPUT, "a name may not hold a NUL");
    free(name);
    return report;
}

static bool read_cursor(const char *path, NumberCursor *cursor) {
    Text text;
    if (!url_query_text(path, "from", &text)) return true;
    const char *rest = text.text;
    Point at;
    if (!point_read(&rest, &at) || *rest || at.row > INT64_MAX || at.column > UINT64_MAX)
        return false;
    *cursor = (NumberCursor){(int64_t)at.row, (uint64_t)at.column};
    return true;
}

json_t *get_numbers(Ledger *ledger, Query query) {
    NumberCursor from = {0};
    if (!read_cursor(query.rest, &from))
        return refuse(ledger, ERROR_INPUT, "from= takes the \"next\" of the page before");
    json_t *spec = query.job ? ledger_job_spec(ledger, query.job) : json_null();
    if (!spec)
        return refuse(ledger, ERROR_MISSING,
                      text_of("there is no job %lld", (long long)query.job).text);
    json_decref(spec);
    return ledger_report_numbers(ledger, query.job, from,
                                 (size_t)LESSER(query.page.limit, LARGEST_PAGE_OF_NUMBERS));
}
