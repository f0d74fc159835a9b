// Reading the parameters after the "?" of a request's path, for the routes and the views alike.
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"

// Finds a parameter, and gives its decoded value as clean text. Returns false if it is absent.
bool url_query_text(const char *path, const char *name, Text *value);

// Reads a whole number from `least` to `most`. It leaves `*value` alone if the parameter is absent.
bool url_query_integer(const char *path, const char *name, int64_t least, int64_t most,
                       int64_t *value, Error *error);
