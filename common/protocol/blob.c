// Hashes a blob, cuts it into pages of Base64, and puts the pages together again.
#include "common/protocol/blob.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "common/protocol/wire.h"

enum { BASE64 = sodium_base64_VARIANT_ORIGINAL };

bool blob_hash_read(const json_t *object, const char *key, Hash *hash, Error *error) {
    const size_t digits = sizeof hash->text - 1;
    const char *text;
    if (!wire_string(object, key, &text, error)) return false;
    if (strspn(text, "0123456789abcdef") != digits || text[digits])
        return FAIL(error, ERROR_INPUT, "\"%s\" must be 64 lower-case hexadecimal digits", key);
    memcpy(hash->text, text, sizeof hash->text);
    return true;
}

void blob_name(Blob *blob) {
    unsigned char hash[sizeof blob->hash.text / 2];
    crypto_generichash(hash, sizeof hash, blob->bytes, blob->size, NULL, 0);
    sodium_bin2hex(blob->hash.text, sizeof blob->hash.text, hash, sizeof hash);
}

void blob_clear(Blob *blob) {
    free(blob->bytes);
    *blob = (Blob){0};
}

size_t blob_page_count(const Blob *blob) {
    return (blob->size + BLOB_PAGE_BYTES - 1) / BLOB_PAGE_BYTES;
}

// Returns 0 for a page past the last one.
static size_t page_size(size_t blob_size, size_t number) {
    if (number > blob_size / BLOB_PAGE_BYTES) return 0;
    return LESSER(blob_size - number * BLOB_PAGE_BYTES, BLOB_PAGE_BYTES);
}

BlobPage blob_page(const Blob *blob, size_t number) {
    return (BlobPage){blob->hash, blob->size, number, page_size(blob->size, number),
                      blob->bytes + number * BLOB_PAGE_BYTES};
}

json_t *blob_page_write(BlobPage page) {
    size_t room = sodium_base64_encoded_len(page.size, BASE64);
    char *text = malloc(room);
    if (!text) return NULL;
    json_t *json = json_pack("{s:s, s:I, s:I, s:s}", "hash", page.hash.text, "size",
                             (json_int_t)page.blob_size, "page", (json_int_t)page.number, "bytes",
                             sodium_bin2base64(text, room, page.bytes, page.size, BASE64));
    free(text);
    return json;
}

static bool check_page(BlobPage page, Error *error) {
    if (page.blob_size > BLOB_MAX_BYTES)
        return FAIL(error, ERROR_INPUT, "a blob holds at most %d bytes", BLOB_MAX_BYTES);
    return (page.size && page.size == page_size(page.blob_size, page.number)) ||
           FAIL(error, ERROR_INPUT, "a blob of %zu bytes has no page %zu of %zu bytes",
                page.blob_size, page.number, page.size);
}

bool blob_page_read(BlobPage *page, unsigned char *room, const json_t *json, Error *error) {
    const json_t *number = json_object_get(json, "page");
    const char *text;
    int64_t size;
    if (!blob_hash_read(json, "hash", &page->hash, error) || !wire_id(json, "size", &size, error) ||
        !wire_string(json, "bytes", &text, error))
        return false;
    if (!json_is_integer(number)) return FAIL(error, ERROR_INPUT, "\"page\" must be an integer");
    page->blob_size = (size_t)size, page->number = (size_t)json_integer_value(number);
    page->bytes = room;
    if (sodium_base642bin(room, BLOB_PAGE_BYTES, text, strlen(text), NULL, &page->size, NULL,
                          BASE64) != 0)
        return FAIL(error, ERROR_INPUT, "\"bytes\" must be the Base64 of at most %d bytes",
                    BLOB_PAGE_BYTES);
    return check_page(*page, error);
}

bool blob_draft_is_whole(const BlobDraft *draft) {
    return draft->blob.bytes && draft->pages == blob_page_count(&draft->blob);
}

bool blob_draft_add(BlobDraft *draft, BlobPage page, Error *error) {
    Blob *blob = &draft->blob;
    if (!check_page(page, error)) return false;
    if (!blob->bytes) *draft = (BlobDraft){{page.hash, page.blob_size, malloc(page.blob_size)}, 0};
    if (!blob->bytes) return FAIL_MEMORY(error);
    if (page.number != draft->pages || page.blob_size != blob->size ||
        strcmp(page.hash.text, blob->hash.text) != 0)
        return FAIL(error, ERROR_INPUT, "page %zu of the blob %s is missing", draft->pages,
                    blob->hash.text);
    memcpy(blob->bytes + draft->pages++ * BLOB_PAGE_BYTES, page.bytes, page.size);
    if (!blob_draft_is_whole(draft)) return true;
    blob_name(blob);
    return !strcmp(page.hash.text, blob->hash.text) ||
           FAIL(error, ERROR_INPUT, "the blob %s is damaged: its bytes have another hash",
                page.hash.text);
}

bool blob_draft_read(BlobDraft *draft, const json_t *json, Error *error) {
    unsigned char *room = malloc(BLOB_PAGE_BYTES);
    BlobPage page;
    bool ok = (room || FAIL_MEMORY(error)) && blob_page_read(&page, room, json, error) &&
              blob_draft_add(draft, page, error);
    free(room);
    return ok;
}
