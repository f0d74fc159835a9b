// A result line is one line of results.json.txt: the JSON, with a checksum, that tells GIMPS what
// was searched and what was found.
#pragma once

#include "gimps/assignment.h"

// The checksum covers the labels down to `timestamp`, which must be ASCII with no semicolon.
typedef struct {
    Levels levels;
    bool is_complete;
    const json_t *factors, *known; // Each lists ascending decimal strings, or is NULL.
    const char *name, *version, *kernel, *details, *os, *architecture, *timestamp;
    const char *user, *computer, *id; // Each is left out of the line if it is empty.
} ResultLine;

// Returns the line with no ending, for the caller to free, or NULL if memory ran out.
char *result_line_write(const ResultLine *self);

// Parses a line that result_line_write made. `self` gets its levels, `is_complete`, `factors` and
// `id`, which last until the caller releases the JSON that this returns.
json_t *result_line_read(ResultLine *self, const char *line, Error *error);
