// Strict readers of JSON that came from outside, where anything may be wrong or hostile. Each
// reader's error names the key that is wrong.
#pragma once

#include <jansson.h>

#include "common/base/random.h"
#include "common/protocol/tags.h"
#include "common/protocol/tally.h"

// Parses one object, and refuses NUL bytes and repeated keys.
json_t *wire_parse(const char *bytes, size_t size, Error *error);

// Limits a text's depth and number of values before it is parsed, since jansson's trees can be 80
// times the size of their text.
bool wire_check_shape(const char *bytes, size_t size, size_t most_depth, size_t most_values,
                      Error *error);

// Returns compact text with sorted keys, for the caller to free. Returns NULL if `json` is NULL or
// memory ran out.
char *wire_dump(const json_t *json);

// A label is a short string, which is cleaned for display. An id is above 0, and an amount is 0 or
// more.
bool wire_string(const json_t *object, const char *key, const char **value, Error *error);
bool wire_label(const json_t *object, const char *key, Text *value, Error *error);
bool wire_key(const json_t *object, const char *key, Key *value, Error *error);
bool wire_id(const json_t *object, const char *key, int64_t *value, Error *error);
bool wire_amount(const json_t *object, const char *key, double *value, Error *error);
bool wire_decimal(const json_t *object, const char *key, u128 *value, Error *error);
bool wire_point(const json_t *object, const char *key, Point *value, Error *error);
bool wire_array(const json_t *object, const char *key, size_t most, json_t **value, Error *error);
bool wire_tags(const json_t *object, const char *key, Tags *value, Error *error);

// Reads hits, which must ascend. The caller clears the list either way.
bool wire_hits(const json_t *object, const char *key, size_t most, HitList *value, Error *error);

json_t *wire_from_tags(const Tags *tags);
json_t *wire_from_hits(const HitList *hits);

// Writes "ROW:COLUMN:VALUE" with no NUL, and returns its end.
enum { WIRE_HIT_BYTES = 81 };
char *wire_write_hit(char *to, Hit hit);

// Appends `item` and takes it over. On failure it frees the array and sets it to NULL, and later
// calls leave it so. One check after a loop is therefore enough.
void wire_append(json_t **array, json_t *item);
