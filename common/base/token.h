// A token is the secret that a caller shows to the coordinator to say who it is.
#pragma once

#include "common/base/error.h"

typedef struct {
    char text[256]; // A token is printable ASCII without spaces, so it is safe in a header.
} Token;

// Reads a token, and ignores any space around it. `source` names where it came from, for the error.
bool token_parse(Token *token, const char *text, const char *source, Error *error);

// Reads a file that holds a token alone, as any editor or shell may have saved it.
bool token_read(Token *token, const char *path, Error *error);

// Makes a new token and stores it in a file that only its owner can read.
bool token_create(Token *token, const char *path, Error *error);
