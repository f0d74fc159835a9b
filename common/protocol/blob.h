// Large inputs: named by their hash, and moved in pages that each fit a message.
#pragma once

#include <jansson.h>

#include "common/base/error.h"

enum { BLOB_MAX_BYTES = 256 << 20, BLOB_PAGE_BYTES = 512 << 10 };

// BLAKE2b-256, in lower-case hexadecimal.
typedef struct {
    char text[65];
} Hash;

// It owns its bytes, which come from malloc. It is never empty, but `bytes` is NULL while only its
// name is known.
typedef struct {
    Hash hash;
    size_t size;
    unsigned char *bytes;
} Blob;

// One page's bytes, and which blob they belong to.
typedef struct {
    Hash hash;
    size_t blob_size, number, size;
    const unsigned char *bytes;
} BlobPage;

// A blob whose pages are still coming, in order. Zero it to start.
typedef struct {
    Blob blob;
    size_t pages;
} BlobDraft;

bool blob_hash_read(const json_t *object, const char *key, Hash *hash, Error *error);
void blob_name(Blob *blob); // sets the hash from the bytes
void blob_clear(Blob *blob);

size_t blob_page_count(const Blob *blob);
BlobPage blob_page(const Blob *blob, size_t number);

// {"hash", "size", "page", "bytes"}. The reader decodes into `room`, of BLOB_PAGE_BYTES.
json_t *blob_page_write(BlobPage page);
bool blob_page_read(BlobPage *page, unsigned char *room, const json_t *json, Error *error);

// The last page checks the hash. The caller clears the draft's blob, whatever happens.
bool blob_draft_add(BlobDraft *draft, BlobPage page, Error *error);
bool blob_draft_read(BlobDraft *draft, const json_t *page, Error *error);
bool blob_draft_is_whole(const BlobDraft *draft);
