// The account that `divvy join` made, which is kept in $XDG_CONFIG_HOME/divvy/account.json so that
// later commands need no options.
#pragma once

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/token.h"

typedef struct {
    Path file;
    char server[512]; // This is empty if there is no such file.
    Text name;
    Token token;
    Path ca_file; // This is empty if the system's issuers are trusted.
} SavedAccount;

// Gives the folder for the account's file. It fails if neither $XDG_CONFIG_HOME nor $HOME is set.
bool account_folder(Path *folder, Error *error);

// These read the usual file and any other. A missing file is no error.
bool account_load(SavedAccount *account, Error *error);
bool account_read(SavedAccount *account, const char *path, Error *error);

// Writes a file that only its owner can read.
bool account_write(const SavedAccount *account, const char *path, Error *error);

#define ACCOUNT_FILE "account.json"
