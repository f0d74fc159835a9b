// Lenient readers of the coordinator's replies, for code that shows them to a person.
#include "common/protocol/reply.h"

#include <string.h>

double reply_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

Text reply_clean(const json_t *string) {
    Text text;
    text_copy_clean(text.text, sizeof text.text,
                    json_is_string(string) ? json_string_value(string) : "?");
    return text;
}

Text reply_text(const json_t *object, const char *key) {
    return reply_clean(json_object_get(object, key));
}

bool reply_is_complete(const json_t *job) {
    return json_is_true(json_object_get(job, "complete"));
}

Text reply_number_name(const json_t *entry) {
    const int shown = 30;
    const char *name = json_string_value(json_object_get(entry, "number"));
    size_t length = name ? strlen(name) : 0;
    Text start = reply_text(entry, "number");
    if (length <= 2 * (size_t)shown) return start;
    return text_of("%.*s...%s", shown, start.text, text_excerpt(name + length - shown).text);
}

Text reply_factor(const json_t *entry) {
    return text_of("%s has the %sfactor %s", reply_number_name(entry).text,
                   json_is_true(json_object_get(entry, "composite")) ? "composite " : "",
                   reply_text(entry, "factor").text);
}
