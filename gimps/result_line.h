// One line of results.json.txt, and its checksum.
#pragma once

#include "gimps/assignment.h"

// The checksum covers the labels down to `timestamp`, which must be ASCII with no semicolon.
typedef struct {
    Levels levels;
    bool is_complete;
    const json_t *factors, *known; // ascending decimal strings; either may be NULL
    const char *name, *version, *kernel, *details, *os, *architecture, *timestamp;
    const char *user, *computer, *id; // each is left out if it is empty
} ResultLine;

// The line with no ending, for the caller to free. NULL if memory ran out.
char *result_line_write(const ResultLine *self);

// Parses a line that result_line_write made. `result` gets its levels, `is_complete`, `factors` and
// `id`, which last until the caller releases the JSON that this returns.
json_t *result_line_read(ResultLine *self, const char *line, Error *error);
