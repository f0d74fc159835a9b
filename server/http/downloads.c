// Listing a folder's packages, and keeping their checksums current.
#include "server/http/downloads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/flag.h"
#include "common/base/list.h"
#include "common/protocol/wire.h"

enum { WATCH_SECONDS = 1 };

typedef struct {
    Text name;
    struct stat state;
    char sha256[2 * crypto_hash_sha256_BYTES + 1];
} Package;

typedef struct {
    Package *items;
    size_t count, capacity;
} PackageList;

struct Downloads {
    const char *folder;
    Log log;
    pthread_t thread;
    Flag is_stopping;
    pthread_mutex_t lock; // The lock guards the list, which only the thread changes.
    pthread_cond_t stopped;
    PackageList packages;
};

// Only packages are served, so that naming the ledger's own folder gives nothing away. Their names
// need no quoting in an address or a shell.
static bool is_package_name(const char *name) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+~-";
    static const char *const endings[] = {".tar.gz", ".deb", ".rpm"};
    size_t length = strlen(name);
    if (length >= sizeof(Text) || name[strspn(name, plain)] || strchr(".~-", *name)) return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (length > strlen(endings[i]) && !strcmp(name + length - strlen(endings[i]), endings[i]))
            return true;
    return false;
}

static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static const Package *find(const PackageList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i].name.text, name)) return &list->items[i];
    return NULL;
}

static int open_file(const Downloads *self, const char *name, struct stat *state) {
    Path path;
    Error ignored;
    int file = path_format(&path, &ignored, "%s/%s", self->folder, name)
                   ? open(path.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                   : -1;
    if (file < 0 || (fstat(file, state) == 0 && S_ISREG(state->st_mode))) return file;
    close(file);
    return -1;
}

// Returns false if the file cannot be read, or is still being written.
static bool take_checksum(const Downloads *self, int file, Package *package) {
    crypto_hash_sha256_state hash;
    unsigned char bytes[1 << 16];
    ssize_t size = -1;
    crypto_hash_sha256_init(&hash);
    while (!flag_is_raised(&self->is_stopping) && (size = read(file, bytes, sizeof bytes)) > 0)
        crypto_hash_sha256_update(&hash, bytes, (size_t)size);
    crypto_hash_sha256_final(&hash, bytes);
    sodium_bin2hex(package->sha256, sizeof package->sha256, bytes, crypto_hash_sha256_BYTES);
    struct stat after;
    if (size != 0 || fstat(file, &after) != 0 || !is_unchanged(&package->state, &after))
        return false;
    log_line(&self->log, LOG_INFO, "offering %s for download", package->name.text);
    return true;
}

static bool examine(const Downloads *self, Package *package) {
    int file = open_file(self, package->name.text, &package->state);
    if (file < 0) return false;
    const Package *known = find(&self->packages, package->name.text);
    bool is_known = known && is_unchanged(&known->state, &package->state);
    if (is_known) *package = *known;
    bool ok = is_known || take_checksum(self, file, package);
    close(file);
    return ok;
}

static int newest_first(const void *left, const void *right) {
    const Package *a = left, *b = right;
    time_t first = a->state.st_mtime, second = b->state.st_mtime;
    return first != second ? (first < second) - (first > second)
                           : strverscmp(b->name.text, a->name.text);
}

// If the folder cannot be read, it has no packages, and errno says why.
static bool read_folder(Downloads *self) {
    PackageList found = {0};
    DIR *folder = opendir(self->folder);
    int cause = errno;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        Package package = {.name = text_of("%.127s", entry->d_name)};
        if (is_package_name(entry->d_name) && examine(self, &package) &&
            !LIST_PUSH(&found, package))
            break;
    }
    if (found.count) qsort(found.items, found.count, sizeof(Package), newest_first);
    pthread_mutex_lock(&self->lock);
    free(self->packages.items);
    self->packages = found;
    pthread_mutex_unlock(&self->lock);
    if (folder) return closedir(folder), true;
    errno = cause;
    return false;
}

static void *watch(void *argument) {
    Downloads *self = argument;
    for (;;) {
        pthread_mutex_lock(&self->lock);
        if (!flag_is_raised(&self->is_stopping))
            clock_condition_wait(&self->stopped, &self->lock, WATCH_SECONDS);
        pthread_mutex_unlock(&self->lock);
        if (flag_is_raised(&self->is_stopping)) return NULL;
        read_folder(self);
    }
}

Downloads *downloads_start(const char *folder, Log log, Error *error) {
    Downloads *self = malloc(sizeof *self);
    if (!self) return NO_MEMORY(error);
    *self = (Downloads){.folder = folder, .log = log, .lock = PTHREAD_MUTEX_INITIALIZER};
    clock_condition_init(&self->stopped);
    bool ok = read_folder(self) || file_fail_to_read(folder, error);
    if (ok && !self->packages.count)
        log_line(&log, LOG_WARNING,
                 "%s has no .tar.gz, .deb or .rpm that can be read: run make dist", folder);
    if (ok && pthread_create(&self->thread, NULL, watch, self) == 0) return self;
    if (ok) error_set(error, ERROR_SYSTEM, "cannot start a thread");
    free(self->packages.items);
    free(self);
    return NULL;
}

void downloads_stop(Downloads *downloads) {
    if (!downloads) return;
    pthread_mutex_lock(&downloads->lock);
    flag_set(&downloads->is_stopping, true);
    pthread_cond_signal(&downloads->stopped);
    pthread_mutex_unlock(&downloads->lock);
    pthread_join(downloads->thread, NULL);
    free(downloads->packages.items);
    free(downloads);
}

json_t *downloads_list(Downloads *downloads) {
    json_t *list = json_array();
    if (!downloads) return list;
    pthread_mutex_lock(&downloads->lock);
    for (size_t i = 0; i < downloads->packages.count; i++) {
        const Package *each = &downloads->packages.items[i];
        wire_append(&list, json_pack("{s:s, s:I, s:s}", "name", each->name.text, "bytes",
                                     (json_int_t)each->state.st_size, "sha256", each->sha256));
    }
    pthread_mutex_unlock(&downloads->lock);
    return list;
}

char *downloads_checksums(Downloads *downloads) {
    if (!downloads) return strdup("");
    pthread_mutex_lock(&downloads->lock);
    const PackageList *list = &downloads->packages;
    const size_t longest_line = sizeof list->items->sha256 + sizeof list->items->name + 2;
    char *text = calloc(list->count + 1, longest_line), *end = text;
    for (size_t i = 0; text && i < list->count; i++)
        end += sprintf(end, "%s  %s\n", list->items[i].sha256, list->items[i].name.text);
    pthread_mutex_unlock(&downloads->lock);
    return text;
}

int downloads_open(Downloads *downloads, const char *name, uint64_t *size, Error *error) {
    Package listed = {0};
    if (downloads) {
        pthread_mutex_lock(&downloads->lock);
        const Package *known = find(&downloads->packages, name);
        if (known) listed = *known;
        pthread_mutex_unlock(&downloads->lock);
    }
    if (!*listed.name.text)
        return error_set(error, ERROR_MISSING, "there is no download %s", text_excerpt(name).text),
               -1;
    struct stat state;
    int file = open_file(downloads, name, &state);
    *size = (uint64_t)listed.state.st_size;
    // libmicrohttpd wants a descriptor that blocks.
    if (file >= 0 && is_unchanged(&listed.state, &state) && fcntl(file, F_SETFL, 0) == 0)
        return file;
    if (file >= 0) close(file);
    error_set(error, ERROR_NETWORK, "%s is being replaced: try again in a moment", name);
    return -1;
}
