// results.json.txt is where result lines wait to be sent to GIMPS. divvy only appends to it, and
// the caller holds its lock.
#pragma once

#include <jansson.h>

#include "common/base/log.h"

// Removes from a list of strings those that are lines of a file already. The file need not exist.
bool results_file_drop_present(const char *path, json_t *lines, Error *error);

// Appends the lines and syncs them, or leaves the file as it was. A torn last line is written again
// if it is one of these lines, and is otherwise given an ending.
bool results_file_append(const char *path, const json_t *lines, const Log *log, Error *error);
