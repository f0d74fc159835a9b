// Keeps each cached value as a small JSON file, named for a digest of its subject.
#include "common/base/disk_cache.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/key.h"

#define SUFFIX ".memo"

enum { LARGEST_FILE = 1 << 16, LIFETIME_SECONDS = 30 * 86400 };

static bool find_folder(Path *folder) {
    const char *base = getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || *base != '/') base = getenv("HOME"), below = "/.cache";
    return base && *base == '/' && path_format(folder, &(Error){0}, "%s%s/divvy", base, below);
}

static bool locate(const char *name, const char *subject, Path *folder, Path *file) {
    return find_folder(folder) && path_format(file, &(Error){0}, "%s/%s-%.16s" SUFFIX, folder->text,
                                              name, key_digest(subject).text);
}

json_t *disk_cache_load(const char *name, const char *subject) {
    Path folder, file;
    struct stat facts;
    if (!locate(name, subject, &folder, &file) || stat(file.text, &facts) != 0 ||
        llabs(clock_now().wall - facts.st_mtime) > LIFETIME_SECONDS)
        return NULL;
    size_t size;
    char *text = file_read(file.text, LARGEST_FILE, &size, &(Error){0});
    json_t *value = text ? json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL) : NULL;
    free(text);
    return value;
}

void disk_cache_save(const char *name, const char *subject, json_t *value) {
    Path folder, file;
    Error ignored;
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    if (text && locate(name, subject, &folder, &file) && file_make_folder(folder.text, &ignored))
        file_write(file.text, text, FILE_PRIVATE, &ignored);
    free(text);
    json_decref(value);
}

void disk_cache_clear(void) {
    Path folder;
    if (find_folder(&folder)) file_remove_matching(folder.text, "*" SUFFIX);
}
