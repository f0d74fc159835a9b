// Notes that save time and may be lost, in $XDG_CACHE_HOME/divvy or ~/.cache/divvy.
#pragma once

#include <jansson.h>

// The object that was last saved under this name and subject. NULL if there is none, or it is
// damaged, or it is over a month old. `name` is a plain word; `subject` is any text.
json_t *disk_cache_load(const char *name, const char *subject);

// Takes over the object, which may be NULL. A failure is not worth reporting.
void disk_cache_save(const char *name, const char *subject, json_t *value);

void disk_cache_clear(void);
