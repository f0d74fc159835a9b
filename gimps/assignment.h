// One line of worktodo.txt: Factor=[ID,]EXPONENT,LO,HI[,"KNOWN,FACTORS"]
#pragma once

#include <jansson.h>

#include "gimps/levels.h"
#include "gimps/textfile.h"

typedef struct {
    Levels levels;
    char id[33];   // 32 hexadecimal digits as they were typed, or empty
    json_t *known; // factors that divide, as ascending decimal strings; NULL if none is given
    size_t lo_begin, lo_end; // where LO stands, from the line's beginning
} Assignment;

typedef enum {
    LINE_QUIET,   // blank, a comment or a heading
    LINE_FOREIGN, // another program's, or no one's
    LINE_BAD,
    LINE_ODD, // an assignment that deserves a warning
    LINE_GOOD,
} LineKind;

// `remark` is set for a bad or odd line. Clear the assignment whatever its kind.
LineKind assignment_read(Assignment *assignment, const TextLine *line, Error *remark);
void assignment_clear(Assignment *assignment);

// Whether a number, in decimal, divides 2^p - 1 and is over 1.
bool assignment_has_factor(const Assignment *assignment, const char *factor);

// Whether it divides one of a list of decimal strings, which may be NULL.
bool factor_is_among(const char *factor, const json_t *list);
