// An assignment is one line of worktodo.txt, which asks for some bit levels of one Mersenne number.
// Its form is Factor=[ID,]EXPONENT,LO,HI[,"KNOWN,FACTORS"].
#pragma once

#include <jansson.h>

#include "gimps/levels.h"
#include "gimps/textfile.h"

typedef struct {
    Levels levels;
    char id[33]; // The id is 32 hexadecimal digits as they were typed, or is empty.
    // These are the known factors, checked, as ascending decimal strings. This is NULL if the line
    // gives none.
    json_t *known;
    size_t lo_begin, lo_end; // LO stands between these offsets from the line's beginning.
} Assignment;

typedef enum {
    LINE_QUIET,   // The line is blank, a comment or a heading.
    LINE_FOREIGN, // The line is another program's, or no one's.
    LINE_BAD,
    LINE_ODD, // The line is an assignment, but deserves a warning.
    LINE_GOOD,
} LineKind;

// Reads a line. `remark` is set for a bad or odd one. The caller clears the assignment whatever the
// kind of line.
LineKind assignment_read(Assignment *assignment, const TextLine *line, Error *remark);
void assignment_clear(Assignment *assignment);

// Says whether a number, given in decimal, divides 2^p - 1 and is over 1.
bool assignment_has_factor(const Assignment *assignment, const char *factor);

// Says whether a factor divides any number in a list of decimal strings. The list may be NULL.
bool factor_is_among(const char *factor, const json_t *list);
