// Appending to results.json.txt. The caller holds its lock.
#pragma once

#include <jansson.h>

#include "common/base/log.h"

// Takes the lines that a file has already out of a list of strings. It may be that there is no
// file.
bool results_file_drop_present(const char *path, json_t *lines, Error *error);

// Appends the lines and syncs them, or leaves the file as it was. A last line that is torn is
// written again if it is one of these, and is otherwise ended.
bool results_file_append(const char *path, const json_t *lines, const Log *log, Error *error);
