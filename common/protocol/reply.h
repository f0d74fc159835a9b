// Reads the coordinator's replies in order to show them to a person. Unlike the readers in wire.h,
// these cannot fail: a missing member reads as 0 or "?", and text is made safe for a terminal.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

double reply_number(const json_t *object, const char *key);
Text reply_text(const json_t *object, const char *key);
Text reply_clean(const json_t *string);
bool reply_is_complete(const json_t *job);

// Returns the name of the number in a factor's entry. A long name loses its middle.
Text reply_number_name(const json_t *entry);

// Puts a factor's entry into words, as "M67 has the factor 193707721".
Text reply_factor(const json_t *entry);
