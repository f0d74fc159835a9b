// The routes that take in a job's input and hand it to workers, a page at a time.
#include <stdlib.h>

#include "server/ledger/blobs.h"
#include "server/routes/handlers.h"

json_t *handle_add_blob(Coordinator *coordinator, const Post *post, Error *error) {
    unsigned char *room = malloc(BLOB_PAGE_BYTES);
    BlobPage page;
    if (!(room || FAIL_MEMORY(error)) || !blob_page_read(&page, room, post->body, error))
        return free(room), NULL;
    ledger_begin(coordinator->ledger, post->now);
    ledger_blob_store(coordinator->ledger, page);
    free(room);
    return coordinator_commit(
        coordinator,
        json_pack("{s:s, s:I}", "hash", page.hash.text, "page", (json_int_t)page.number), error);
}

json_t *handle_read_blob(Coordinator *coordinator, const Post *post, Error *error) {
    const json_t *number = json_object_get(post->body, "page");
    Hash hash;
    if (!blob_hash_read(post->body, "hash", &hash, error)) return NULL;
    if (!json_is_integer(number))
        return FAIL_NULL(error, ERROR_INPUT, "\"page\" must be an integer");
    ledger_begin(coordinator->mirror, post->now);
    BlobPage page;
    bool has_it =
        ledger_blob_page(coordinator->mirror, &hash, (size_t)json_integer_value(number), &page);
    json_t *reply = has_it ? blob_page_write(page) : NULL;
    if (!ledger_end(coordinator->mirror, error)) return json_decref(reply), NULL;
    if (!has_it)
        return FAIL_NULL(error, ERROR_MISSING, "the blob %s has no page %lld", hash.text,
                         json_integer_value(number));
    return reply ? reply : NO_MEMORY(error);
}
