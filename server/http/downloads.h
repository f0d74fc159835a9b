// The packages that the coordinator hands to new volunteers: the files of `serve --downloads`, each
// with its SHA-256 checksum. A thread watches the folder, so a new package needs no restart.
// Threads may share the downloads, and every function takes NULL for having none.
#pragma once

#include <jansson.h>

#include "common/base/log.h"

typedef struct Downloads Downloads;

Downloads *downloads_start(const char *folder, Log log, Error *error);
void downloads_stop(Downloads *downloads);

// Lists the packages, the newest first, as objects with "name", "bytes" and "sha256".
json_t *downloads_list(Downloads *downloads);

// Returns the list as `sha256sum` prints it, for the caller to free.
char *downloads_checksums(Downloads *downloads);

// Opens a package for the caller to close, or returns -1. A file that has changed since its
// checksum was taken is not opened.
int downloads_open(Downloads *downloads, const char *name, uint64_t *size, Error *error);
