// Measures how far a typed word is from each known name, in the edits that typing errors make.
#include "common/base/spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 31 };

// Counts insertions, deletions, changes and swaps of neighbours, ignoring the case of `typed`.
static size_t count_edits(const char *typed, size_t rows, const char *name, size_t columns) {
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            edits[i][j] = i + j;
            if (!i || !j) continue;
            char letter = (char)tolower((unsigned char)typed[i - 1]);
            size_t least = LESSER(edits[i - 1][j], edits[i][j - 1]) + 1;
            least = LESSER(least, edits[i - 1][j - 1] + (letter != name[j - 1]));
            if (i > 1 && j > 1 && letter == name[j - 2] && typed[i - 2] == name[j - 1])
                least = LESSER(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    return edits[rows][columns];
}

// A name is near if a third of the word or less is wrong, or if the word is its beginning.
void spelling_offer(Spelling *spelling, const char *name) {
    size_t length = strlen(spelling->typed);
    if (length > LONGEST_WORD || strlen(name) > LONGEST_WORD) return;
    size_t edits = count_edits(spelling->typed, length, name, strlen(name));
    bool is_near = 3 * edits <= length || (length > 2 && !strncmp(spelling->typed, name, length));
    if (is_near && (!spelling->nearest || edits < spelling->edits))
        spelling->nearest = name, spelling->edits = edits;
}

Text spelling_hint(const Spelling *spelling, const char *prefix, const char *otherwise) {
    return spelling->nearest ? text_of("did you mean '%s%s'?", prefix, spelling->nearest)
                             : text_of("%s", otherwise);
}
