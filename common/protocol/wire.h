// Strict reading of JSON that came from outside. Each reader names the key that is wrong.
#pragma once

#include <jansson.h>

#include "common/base/random.h"
#include "common/protocol/tags.h"
#include "common/protocol/tally.h"

// Parses one object. Refuses NUL bytes and repeated keys.
json_t *wire_parse(const char *bytes, size_t size, Error *error);

// A quick look before parsing, since jansson's trees can be 80 times the size of their text.
bool wire_check_shape(const char *bytes, size_t size, size_t most_depth, size_t most_values,
                      Error *error);

// Compact text with sorted keys, for the caller to free. NULL if `json` is, or memory ran out.
char *wire_dump(const json_t *json);

bool wire_string(const json_t *object, const char *key, const char **value, Error *error);
bool wire_label(const json_t *object, const char *key, Text *value, Error *error); // cleaned
bool wire_key(const json_t *object, const char *key, Key *value, Error *error);
bool wire_id(const json_t *object, const char *key, int64_t *value, Error *error);    // above 0
bool wire_amount(const json_t *object, const char *key, double *value, Error *error); // 0 or more
bool wire_decimal(const json_t *object, const char *key, u128 *value, Error *error);
bool wire_point(const json_t *object, const char *key, Point *value, Error *error);
bool wire_array(const json_t *object, const char *key, size_t most, json_t **value, Error *error);
bool wire_tags(const json_t *object, const char *key, Tags *value, Error *error);

// The hits must ascend. The caller clears the list either way.
bool wire_hits(const json_t *object, const char *key, size_t most, HitList *value, Error *error);

json_t *wire_from_tags(const Tags *tags);
json_t *wire_from_hits(const HitList *hits);

// "ROW:COLUMN:VALUE", with no NUL. Returns its end.
enum { WIRE_HIT_BYTES = 81 };
char *wire_write_hit(char *to, Hit hit);

// Appends and takes over `item`. On failure frees the array, sets it to NULL and stays that way, so
// that one check after the loop is enough.
void wire_append(json_t **array, json_t *item);
