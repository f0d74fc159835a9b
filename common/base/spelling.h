// Finds the name that a mistyped word was most likely meant to be, for "did you mean".
#pragma once

#include "common/base/text.h"

// Start with only `typed` set, and offer each name in turn.
typedef struct {
    const char *typed;
    const char *nearest; // This stays NULL until a name is near enough.
    size_t edits;
} Spelling;

void spelling_offer(Spelling *spelling, const char *name);

// Returns "did you mean 'PREFIXNAME'?", or `otherwise` if no name was near.
Text spelling_hint(const Spelling *spelling, const char *prefix, const char *otherwise);
