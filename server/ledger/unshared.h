// Reading a stopped ledger in a folder that this user cannot write to.
//
// SQLite's readers and writers keep in step through a file beside the database, LEDGER-shm. A
// running coordinator has made that file. If there is none and none can be made, the ledger can
// only be read unshared: with nothing to keep a coordinator that starts meanwhile from changing it.
// So the reader copies it at once, and then checks that it has not changed.
#pragma once

#include <sqlite3.h>
#include <sys/stat.h>

#include "common/base/types.h"

bool unshared_is_needed(const char *path);

// Opens the file of this absolute name read-only, and returns SQLite's status.
int unshared_open(const char *name, sqlite3 **database);

// Says whether the file has been written to since `before` was taken.
bool unshared_was_disturbed(int descriptor, const struct stat *before);
