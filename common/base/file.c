// Reads files whole, replaces them by writing a draft and renaming it, and locks them.
#include "common/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"

bool path_format(Path *path, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    return (length >= 0 && length < PATH_MAX) ||
           FAIL(error, ERROR_INPUT, "the path %s is too long", text_excerpt(path->text).text);
}

bool file_fail_to_read(const char *path, Error *error) {
    return FAIL(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
}

char *file_read_stream(FILE *file, const char *name, size_t limit, size_t *size, Error *error) {
    char *bytes = file ? malloc(limit + 1) : NULL;
    *size = bytes ? fread(bytes, 1, limit + 1, file) : 0;
    bool ok = (bytes && !ferror(file)) || file_fail_to_read(name, error);
    if (ok && *size > limit) ok = FAIL(error, ERROR_INPUT, "%s is over %zu bytes", name, limit);
    if (!ok) {
        free(bytes);
        return NULL;
    }
    bytes[*size] = '\0';
    return bytes;
}

char *file_read(const char *path, size_t limit, size_t *size, Error *error) {
    FILE *file = fopen(path, "rbe");
    char *bytes = file_read_stream(file, path, limit, size, error);
    if (file) fclose(file);
    return bytes;
}

bool file_write_all(int descriptor, Bytes bytes) {
    for (ssize_t written; bytes.size; bytes.bytes += written, bytes.size -= (size_t)written)
        if ((written = write(descriptor, bytes.bytes, bytes.size)) <= 0) return false;
    return true;
}

static bool sync_path(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool ok = fsync(descriptor) == 0;
    return close(descriptor) == 0 && ok;
}

static bool discard(const char *draft, const char *path, Error *error) {
    error_set(error, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    unlink(draft);
    return false;
}

bool file_sync_folder_of(const char *path) {
    Path copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    return sync_path(dirname(copy.text));
}

bool file_write_draft(const char *draft, const char *path, Bytes bytes, FileAccess access,
                      Error *error) {
    unlink(draft);
    int descriptor =
        open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, access == FILE_PRIVATE ? 0600 : 0666);
    if (descriptor < 0) return discard(draft, path, error);
    struct stat old;
    if (access == FILE_AS_BEFORE && stat(path, &old) == 0) {
        if (fchown(descriptor, old.st_uid, old.st_gid) != 0) old.st_mode &= ACCESSPERMS;
        fchmod(descriptor, old.st_mode & ALLPERMS);
    }
    bool ok = file_write_all(descriptor, bytes) && fsync(descriptor) == 0;
    return (close(descriptor) == 0 && ok) || discard(draft, path, error);
}

static bool rename_durably(const char *draft, const char *path, Error *error) {
    return (rename(draft, path) == 0 && file_sync_folder_of(path)) || discard(draft, path, error);
}

bool file_publish(const char *draft, const char *path, Error *error) {
    return sync_path(draft) ? rename_durably(draft, path, error) : discard(draft, path, error);
}

bool file_write(const char *path, const char *text, FileAccess access, Error *error) {
    Path draft;
    return path_format(&draft, error, "%s.tmp", path) &&
           file_write_draft(draft.text, path, (Bytes){(char *)text, strlen(text)}, access, error) &&
           rename_durably(draft.text, path, error);
}

bool file_make_folder(const char *path, Error *error) {
    Path part;
    if (!path_format(&part, error, "%s/", path)) return false;
    for (char *slash = part.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(part.text, 0700) != 0 && errno != EEXIST)
            return FAIL(error, ERROR_INPUT, "cannot create %s: %s", part.text, strerror(errno));
    }
    return true;
}

void file_remove_matching(const char *folder, const char *pattern) {
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (!fnmatch(pattern, entry->d_name, 0)) unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing) closedir(listing);
}

static bool try_whole_file(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0;
}

// NFS and SMB turn flock into a lock on every byte, which would keep SQLite out of its own file. So
// this locks one byte, far past any data and the bytes that SQLite locks. A holder of flock, such
// as divvy 0.2, is found by taking that lock for a moment.
static bool try_one_byte(int descriptor) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        flock(descriptor, LOCK_UN);
    else if (errno == EWOULDBLOCK)
        return false;
    struct flock byte = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)1 << 62, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &byte) == 0;
}

static LockOutcome keep_trying(bool (*try_lock)(int), int descriptor, double patience) {
    for (double deadline = clock_seconds() + patience; !try_lock(descriptor); clock_sleep(0.02)) {
        if (errno != EWOULDBLOCK && errno != EACCES && errno != EINTR) return LOCK_UNSUPPORTED;
        if (clock_seconds() >= deadline) return LOCK_BUSY;
    }
    return LOCK_TAKEN;
}

LockOutcome file_take_lock(int descriptor, double patience) {
    return keep_trying(try_whole_file, descriptor, patience);
}

LockOutcome file_take_database_lock(int descriptor, double patience) {
    return keep_trying(try_one_byte, descriptor, patience);
}

bool file_is_locked_by_another(int descriptor) {
    return file_take_lock(descriptor, 0) == LOCK_BUSY;
}
