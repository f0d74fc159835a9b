// Reads the members of JSON objects that came from outside, checking the type and range of each,
// and writes tags and hits.
#include "common/protocol/wire.h"

#include <string.h>

#include "common/math/number.h"

static bool refuse(const json_t *object, const char *key, const char *expected, Error *error) {
    if (!json_object_get(object, key)) return FAIL(error, ERROR_INPUT, "\"%s\" is missing", key);
    return FAIL(error, ERROR_INPUT, "\"%s\" must be %s", key, expected);
}

static bool read_whole_decimal(const char *text, u128 *value) {
    return text && number_read_decimal(&text, value) && !*text;
}

json_t *wire_parse(const char *bytes, size_t size, Error *error) {
    // jansson lets a NUL through when it follows a number.
    json_error_t fault = {.text = "it holds a NUL byte"};
    json_t *json =
        memchr(bytes, 0, size) ? NULL : json_loadb(bytes, size, JSON_REJECT_DUPLICATES, &fault);
    if (json_is_object(json)) return json;
    error_set(error, ERROR_INPUT, "malformed JSON: %s", json ? "expected an object" : fault.text);
    json_decref(json);
    return NULL;
}

bool wire_check_shape(const char *bytes, size_t size, size_t most_depth, size_t most_values,
                      Error *error) {
    size_t depth = 0, values = 0;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        char c = bytes[i];
        if (c == '"') in_string = !in_string;
        if (in_string) {
            i += c == '\\';
            continue;
        }
        bool opens = c == '[' || c == '{';
        depth = depth + opens - (depth && (c == ']' || c == '}'));
        values += opens || c == ',';
        if (depth > most_depth)
            return FAIL(error, ERROR_INPUT, "the JSON's depth is over %zu", most_depth);
        if (values > most_values)
            return FAIL(error, ERROR_INPUT, "the JSON has over %zu values", most_values);
    }
    return true;
}

char *wire_dump(const json_t *json) {
    return json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}

bool wire_string(const json_t *object, const char *key, const char **value, Error *error) {
    *value = json_string_value(json_object_get(object, key));
    if (*value) return true;
    refuse(object, key, "a string", error);
    return false;
}

bool wire_label(const json_t *object, const char *key, Text *value, Error *error) {
    const char *text;
    if (!wire_string(object, key, &text, error)) return false;
    text_copy_clean(value->text, sizeof value->text, text);
    return strlen(text) < sizeof value->text || refuse(object, key, "under 128 bytes", error);
}

bool wire_key(const json_t *object, const char *key, Key *value, Error *error) {
    return key_read(value, json_string_value(json_object_get(object, key))) ||
           refuse(object, key, "32 lower-case hexadecimal digits", error);
}

bool wire_id(const json_t *object, const char *key, int64_t *value, Error *error) {
    *value = json_integer_value(json_object_get(object, key));
    return *value > 0 || refuse(object, key, "a positive integer", error);
}

bool wire_amount(const json_t *object, const char *key, double *value, Error *error) {
    const json_t *number = json_object_get(object, key);
    *value = json_number_value(number);
    return (json_is_number(number) && *value >= 0 && *value <= 1e30) ||
           refuse(object, key, "a number from 0 to 1e30", error);
}

bool wire_decimal(const json_t *object, const char *key, u128 *value, Error *error) {
    return read_whole_decimal(json_string_value(json_object_get(object, key)), value) ||
           refuse(object, key, "a string of digits below 2^128", error);
}

bool wire_point(const json_t *object, const char *key, Point *value, Error *error) {
    const char *text = json_string_value(json_object_get(object, key));
    return (text && point_read(&text, value) && !*text) ||
           refuse(object, key, "a string ROW:COLUMN", error);
}

bool wire_array(const json_t *object, const char *key, size_t most, json_t **value, Error *error) {
    *value = json_object_get(object, key);
    return (json_is_array(*value) && json_array_size(*value) <= most) ||
           refuse(object, key, text_of("an array of at most %zu items", most).text, error);
}

bool wire_tags(const json_t *object, const char *key, Tags *value, Error *error) {
    const json_t *tags = json_object_get(object, key), *slots = json_object_get(tags, "slots");
    json_int_t width = json_integer_value(json_object_get(tags, "width"));
    bool ok = width >= TAG_SLOT_BITS && width <= 64 && json_array_size(slots) == TAG_SLOTS;
    value->width = (unsigned)width;
    for (size_t i = 0; ok && i < TAG_SLOTS; i++) {
        u128 tag = 0;
        ok = read_whole_decimal(json_string_value(json_array_get(slots, i)), &tag) &&
             tag <= (i ? tags_mask(value) : 0);
        value->slots[i] = (uint64_t)tag;
    }
    return ok || refuse(object, key, "a width and 16 slots", error);
}

static bool read_hit(const char *text, Hit *hit) {
    u128 value;
    if (!text || !point_read(&text, &hit->at) || *text != ':') return false;
    if (!read_whole_decimal(text + 1, &value) || value > UINT64_MAX) return false;
    hit->value = (uint64_t)value;
    return true;
}

bool wire_hits(const json_t *object, const char *key, size_t most, HitList *value, Error *error) {
    json_t *array;
    if (!wire_array(object, key, most, &array, error)) return false;
    for (size_t i = 0; i < json_array_size(array); i++) {
        Hit hit;
        if (!read_hit(json_string_value(json_array_get(array, i)), &hit) ||
            (i && !point_before(value->items[i - 1].at, hit.at)))
            return refuse(object, key, "strings ROW:COLUMN:VALUE in ascending order", error);
        if (!hits_add(value, hit, error)) return false;
    }
    return true;
}

json_t *wire_from_tags(const Tags *tags) {
    json_t *slots = json_array();
    for (size_t i = 0; i < TAG_SLOTS; i++)
        wire_append(&slots, json_string(number_text(tags->slots[i]).text));
    return json_pack("{s:i, s:o}", "width", (int)tags->width, "slots", slots);
}

char *wire_write_hit(char *to, Hit hit) {
    to = number_write(to, hit.at.row), *to++ = ':';
    to = number_write(to, hit.at.column), *to++ = ':';
    return number_write(to, hit.value);
}

json_t *wire_from_hits(const HitList *hits) {
    json_t *array = json_array();
    char text[WIRE_HIT_BYTES];
    for (size_t i = 0; i < hits->count; i++)
        wire_append(&array, json_stringn_nocheck(
                                text, (size_t)(wire_write_hit(text, hits->items[i]) - text)));
    return array;
}

void wire_append(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) == 0) return;
    json_decref(*array);
    *array = NULL;
}
