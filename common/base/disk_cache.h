// A cache in $XDG_CACHE_HOME/divvy or ~/.cache/divvy, for values that are slow to work out but safe
// to lose, such as the timings of kernels and compiled OpenCL programs.
#pragma once

#include <jansson.h>

#include "common/base/file.h"

// Returns the value that was last saved under this name and subject, or NULL if it is missing,
// damaged or over a month old. `name` is a plain word, and `subject` is any text.
json_t *disk_cache_load(const char *name, const char *subject);

// Saves a value, which it takes over and which may be NULL. A failure is not worth reporting.
void disk_cache_save(const char *name, const char *subject, json_t *value);

// These two keep bytes of any kind, which the caller must check for damage. The bytes that are
// loaded are the caller's to free, and are NULL if there are none. Saving says where they went.
Bytes disk_cache_load_bytes(const char *name, const char *subject);
bool disk_cache_save_bytes(const char *name, const char *subject, Bytes bytes, Path *file);

void disk_cache_clear(void);
