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
char *claim_write(const ResultLine *claim);

// Parses a line that claim_write made. `claim` gets its levels, `is_complete`, `factors` and `id`,
// which last until the caller releases the JSON that this returns.
json_t *claim_read(ResultLine *claim, const char *line, Error *error);
