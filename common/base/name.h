// The names that people choose for themselves: how one is stored, when two are the same, and how
// one is written into a command.
#pragma once

#include "common/base/error.h"
#include "common/base/text.h"

// Gives a typed name the form in which it is stored: composed (NFC), with no space at either end,
// and one plain space for each run of them. It refuses a name in which nothing would show.
bool name_tidy(Text *name, const char *typed, Error *error);

// Returns the form in which names are compared and searched, for the caller to free. It ignores
// case, invisible characters and variants such as full-width letters (Unicode's NFKC_Casefold).
// Returns NULL if the text is not UTF-8, or memory ran out.
char *name_fold(const char *name);

// A name as one word of a shell's command, with "-- " before it if it would read as an option.
typedef struct {
    char text[4 * sizeof(Text) + 8];
} QuotedName;

QuotedName name_quote(const Text *name);
