// The one reader of numbers' names. It takes a number in any of the ways that people write it, and
// gives the search that knows it and the name that findings carry.
#pragma once

#include "searches/search.h"

typedef struct {
    const Search *search; // Its `numbers` is not NULL.
    char *text;           // M67 for m67, M(67), M_{67}, 2^67 - 1 and 2**67-1.
} NumberName;

// Fails with ERROR_INPUT if the text names no number. The caller clears the name, whatever happens.
bool number_name_read(NumberName *name, SearchTable searches, const char *typed, Error *error);
void number_name_clear(NumberName *name);
