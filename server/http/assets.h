// The dashboard's files, which are built into the program from server/dashboard/.
#pragma once

#include "common/base/types.h"

// Under this policy the page loads nothing from elsewhere, and no text can become markup or code.
#define ASSETS_POLICY                                                                              \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'"

typedef struct {
    const char *type, *text;
} Asset;

// Finds the file that is served at a path, which may have a query.
bool asset_find(const char *path, Asset *asset);
