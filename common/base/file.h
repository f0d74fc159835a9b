// Files that are read and written whole. A file is replaced by a rename, so a crash never leaves
// half of one, and a lock ends with its process, so a crash never leaves one behind.
#pragma once

#include <limits.h>
#include <stdio.h>

#include "common/base/error.h"

// The contents of a file. There is a NUL after the bytes, and there may be some among them.
typedef struct {
    char *bytes;
    size_t size;
} Bytes;

typedef struct {
    char text[PATH_MAX];
} Path;

bool path_format(Path *path, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

// Returns the whole file with a NUL after it, for the caller to free. Returns NULL if the file
// cannot be read or holds more than `limit` bytes.
char *file_read(const char *path, size_t limit, size_t *size, Error *error);
char *file_read_stream(FILE *file, const char *name, size_t limit, size_t *size, Error *error);

// Sets the error for a file that the user named, with the cause in errno, and returns false.
bool file_fail_to_read(const char *path, Error *error);

// Who may read a file that divvy writes.
typedef enum {
    FILE_PRIVATE,   // Only its owner may.
    FILE_SHARED,    // The umask decides.
    FILE_AS_BEFORE, // It keeps the old file's mode, and its owner if this user may give it that.
} FileAccess;

// Writes the draft PATH.tmp and renames it, so that a crash leaves the old file or the new one.
bool file_write(const char *path, const char *text, FileAccess access, Error *error);

// These are the two steps of file_write, for a caller that has something to check between them, or
// whose draft a library writes. Each syncs the draft, and removes it on failure. file_publish also
// syncs the folder after the rename.
bool file_write_draft(const char *draft, const char *path, Bytes bytes, FileAccess access,
                      Error *error);
bool file_publish(const char *draft, const char *path, Error *error);

// Returns false, with errno set, unless every byte was written.
bool file_write_all(int descriptor, Bytes bytes);

// Syncs a file's folder, so that a new name lasts through a power cut. On failure it sets errno.
bool file_sync_folder_of(const char *path);

// Creates the folder and its missing parents, with mode 0700.
bool file_make_folder(const char *path, Error *error);

// Removes the folder's files whose names match a shell pattern, as far as it can.
void file_remove_matching(const char *folder, const char *pattern);

typedef enum {
    LOCK_TAKEN,
    LOCK_BUSY,        // Another process holds the lock.
    LOCK_UNSUPPORTED, // The file system has no locks, as Lustre often has none. errno says more.
} LockOutcome;

// Takes a lock that lasts until the descriptor is closed or the process dies. A holder that was
// just killed may need a moment to let go, so this tries for `patience` seconds.
LockOutcome file_take_lock(int descriptor, double patience);

// Does the same for a file that SQLite locks too, and leaves SQLite's locks alone.
LockOutcome file_take_database_lock(int descriptor, double patience);

// Takes file_take_lock's lock if it is free. On a file system without locks, no one holds it.
bool file_is_locked_by_another(int descriptor);
