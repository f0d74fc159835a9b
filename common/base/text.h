// Short strings that are returned by value, so that no one has to free them, and the cleaning of
// text that came from outside.
#pragma once

#include "common/base/types.h"

// `text_of(...).text` lives until the end of the full expression, which suits printf arguments.
typedef struct {
    char text[128];
} Text;

// A slice is a piece of a longer text, and has no NUL of its own.
typedef struct {
    const char *begin, *end;
} Slice;

Text text_of(const char *format, ...) PRINTF_LIKE(1, 2);

// Copies as many whole characters as fit. Control characters and invalid UTF-8 become '?', so the
// copy is one line that is safe in a log, on a terminal and in JSON.
void text_copy_clean(char *to, size_t size, const char *from);

// These return the start of a user's text, cleaned and short enough to quote in a message.
Text text_excerpt(const char *word);
Text slice_excerpt(Slice slice);

// Moves `*text` past its next line, and counts the line in `*number`. Returns false at the end.
bool text_next_line(const char **text, Slice *line, size_t *number);

Text text_quantity(double value);                // This turns 5.93e11 into "593 G".
Text text_duration(double seconds);              // This turns 3725 into "1h02m".
Text text_count(double count, const char *noun); // This gives "1 unit" or "2 units".
