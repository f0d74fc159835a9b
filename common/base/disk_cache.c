// Keeps each cached value as a file, named for a digest of its subject.
#include "common/base/disk_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/key.h"

#define SUFFIX ".memo"

enum { LARGEST_FILE = 1 << 26, LIFETIME_SECONDS = 30 * 86400 };

static bool find_folder(Path *folder) {
    const char *base = getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || *base != '/') base = getenv("HOME"), below = "/.cache";
    return base && *base == '/' && path_format(folder, &(Error){0}, "%s%s/divvy", base, below);
}

static bool locate(const char *name, const char *subject, Path *folder, Path *file) {
    return find_folder(folder) && path_format(file, &(Error){0}, "%s/%s-%.16s" SUFFIX, folder->text,
                                              name, key_digest(subject).text);
}

Bytes disk_cache_load_bytes(const char *name, const char *subject) {
    Path folder, file;
    struct stat facts;
    Bytes saved = {0};
    if (locate(name, subject, &folder, &file) && stat(file.text, &facts) == 0 &&
        llabs(clock_now().wall - facts.st_mtime) <= LIFETIME_SECONDS)
        saved.bytes = file_read(file.text, LARGEST_FILE, &saved.size, &(Error){0});
    return saved;
}

bool disk_cache_save_bytes(const char *name, const char *subject, Bytes bytes, Path *file) {
    Path folder, draft;
    Error ignored;
    return locate(name, subject, &folder, file) && file_make_folder(folder.text, &ignored) &&
           path_format(&draft, &ignored, "%s.tmp", file->text) &&
           file_write_draft(draft.text, file->text, bytes, FILE_PRIVATE, &ignored) &&
           file_publish(draft.text, file->text, &ignored);
}

json_t *disk_cache_load(const char *name, const char *subject) {
    const Bytes saved = disk_cache_load_bytes(name, subject);
    json_t *value =
        saved.bytes ? json_loadb(saved.bytes, saved.size, JSON_REJECT_DUPLICATES, NULL) : NULL;
    free(saved.bytes);
    return value;
}

void disk_cache_save(const char *name, const char *subject, json_t *value) {
    Path file;
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    if (text) disk_cache_save_bytes(name, subject, (Bytes){text, strlen(text)}, &file);
    free(text);
    json_decref(value);
}

void disk_cache_clear(void) {
    Path folder;
    if (find_folder(&folder)) file_remove_matching(folder.text, "*" SUFFIX);
}
