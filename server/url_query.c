// Reading the parameters of a request's path.
#include "server/url_query.h"

#include <microhttpd.h>
#include <stdio.h>
#include <string.h>

#include "common/math/number.h"

bool url_query_text(const char *path, const char *name, Text *value) {
    size_t length = strlen(name);
    const char *at = strchr(path, '?');
    while (at && (strncmp(at + 1, name, length) != 0 || at[1 + length] != '='))
        at = strchr(at + 1, '&');
    if (!at) return false;
    at += length + 2;
    char decoded[4 * sizeof *value]; // An escape takes three bytes for each one that it stands for.
    snprintf(decoded, sizeof decoded, "%.*s", (int)strcspn(at, "&"), at);
    for (char *plus = decoded; (plus = strchr(plus, '+'));) *plus = ' ';
    MHD_http_unescape(decoded);
    text_copy_clean(value->text, sizeof value->text, decoded);
    return true;
}

bool url_query_integer(const char *path, const char *name, int64_t least, int64_t most,
                       int64_t *value, Error *error) {
    Text text;
    if (!url_query_text(path, name, &text)) return true;
    const char *rest = text.text;
    u128 number;
    if (!number_read_decimal(&rest, &number) || *rest || number < (u128)least ||
        number > (u128)most)
        return FAIL(error, ERROR_INPUT, "%s= takes a number from %lld to %lld", name,
                    (long long)least, (long long)most);
    *value = (int64_t)number;
    return true;
}
