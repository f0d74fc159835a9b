// A cache in $XDG_CACHE_HOME/divvy or ~/.cache/divvy, for values that are slow to work out but safe
// to lose, such as the timings of kernels.
#pragma once

#include <jansson.h>

// Returns the value that was last saved under this name and subject, or NULL if it is missing,
// damaged or over a month old. `name` is a plain word, and `subject` is any text.
json_t *disk_cache_load(const char *name, const char *subject);

// Saves a value, which it takes over and which may be NULL. A failure is not worth reporting.
void disk_cache_save(const char *name, const char *subject, json_t *value);

void disk_cache_clear(void);
