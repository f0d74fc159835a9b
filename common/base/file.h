// Small files that survive a crash, and locks that do not.
#pragma once

#include <limits.h>

#include "common/base/error.h"

typedef struct {
    char text[PATH_MAX];
} Path;

bool path_format(Path *path, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

// The whole file with a NUL after it, for the caller to free. NULL if it cannot be read or holds
// more than `limit` bytes.
char *file_read(const char *path, size_t limit, size_t *size, Error *error);

// Writes PATH.tmp with mode 0600, syncs it, renames it and syncs the folder: after a crash the file
// is whole or absent.
bool file_write(const char *path, const char *text, Error *error);

// Syncs a finished draft, renames it and syncs the folder. If that fails, the draft is removed.
bool file_publish(const char *draft, const char *path, Error *error);

// Makes a new file's name last through a power cut. Sets errno if it fails.
bool file_sync_folder_of(const char *path);

// Creates the folder and its missing parents, with mode 0700.
bool file_make_folder(const char *path, Error *error);

// Takes a lock that lasts until the descriptor is closed or the process dies. A holder that was
// just killed may need a moment to let go, so this tries for `patience` seconds.
bool file_lock(int descriptor, double patience);

// Takes the same lock if it is free. On a file system that has no locks, no one ever holds it.
bool file_is_locked_by_another(int descriptor);
