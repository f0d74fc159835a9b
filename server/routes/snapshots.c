// The routes through which the operator fetches a copy of the ledger, a page at a time, so that
// `divvy export --server` reads one moment's state. The coordinator holds one copy, in a file that
// has no name, until its last page has been read or another is asked for.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "server/ledger/views.h"
#include "server/routes/handlers.h"

static int copy_ledger(Coordinator *coordinator, const Key *key, Error *error) {
    Path path;
    if (!path_format(&path, error, "%s.%s", coordinator->config.ledger_path, key->text)) return -1;
    Ledger *mirror = ledger_open_mirror(coordinator->ledger, error);
    if (!mirror) return -1;
    bool ok = ledger_backup(mirror, path.text, error);
    ledger_close(mirror);
    if (!ok) return -1;
    int descriptor = open(path.text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) error_set(error, ERROR_SYSTEM, "cannot read the copy: %s", strerror(errno));
    unlink(path.text);
    return descriptor;
}

json_t *handle_snapshot(Coordinator *coordinator, const Post *post, Error *error) {
    (void)post;
    Random random = random_secret();
    Key key = random_key(&random);
    int descriptor = copy_ledger(coordinator, &key, error);
    if (descriptor < 0) return NULL;
    json_int_t size = lseek(descriptor, 0, SEEK_END);
    Snapshot *held = &coordinator->snapshot;
    pthread_mutex_lock(&held->lock);
    if (*held->key.text) close(held->descriptor);
    held->key = key, held->descriptor = descriptor, held->size = size;
    pthread_mutex_unlock(&held->lock);
    json_t *reply = json_pack("{s:s, s:I}", "snapshot", key.text, "size", size);
    return reply ? reply : NO_MEMORY(error);
}

static bool read_page(Snapshot *held, const Key *key, int64_t offset, Blob *page, Error *error) {
    if (!key_equal(key, &held->key))
        return FAIL(error, ERROR_MISSING,
                    "that copy of the ledger has made way for another: try again");
    if (offset < 0 || offset >= held->size)
        return FAIL(error, ERROR_INPUT, "\"offset\" is not in the copy");
    ssize_t size = pread(held->descriptor, page->bytes, BLOB_PAGE_BYTES, offset);
    if (size <= 0) return FAIL(error, ERROR_SYSTEM, "cannot read the copy: %s", strerror(errno));
    page->size = (size_t)size;
    if (offset + size == held->size) close(held->descriptor), held->key = (Key){""};
    return true;
}

// Each page travels as a blob of its own.
json_t *handle_read_snapshot(Coordinator *coordinator, const Post *post, Error *error) {
    const json_t *offset = json_object_get(post->body, "offset");
    Key key;
    if (!wire_key(post->body, "snapshot", &key, error)) return NULL;
    if (!json_is_integer(offset))
        return FAIL_NULL(error, ERROR_INPUT, "\"offset\" must be an integer");
    Blob page = {.bytes = malloc(BLOB_PAGE_BYTES)};
    if (!page.bytes) return NO_MEMORY(error);
    pthread_mutex_lock(&coordinator->snapshot.lock);
    bool ok = read_page(&coordinator->snapshot, &key, json_integer_value(offset), &page, error);
    pthread_mutex_unlock(&coordinator->snapshot.lock);
    if (ok) blob_name(&page);
    json_t *reply = ok ? blob_page_write(blob_page(&page, 0)) : NULL;
    blob_clear(&page);
    return reply || !ok ? reply : NO_MEMORY(error);
}
