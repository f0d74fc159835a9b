// A blob is a job's large input, such as a file of matrices. It is named by its hash, and travels
// in pages that each fit one message.
#pragma once

#include <jansson.h>

#include "common/base/error.h"

enum { BLOB_MAX_BYTES = 256 << 20, BLOB_PAGE_BYTES = 512 << 10 };

// A hash is BLAKE2b-256, in lower-case hexadecimal.
typedef struct {
    char text[65];
} Hash;

// A blob owns its bytes, which come from malloc. It is never empty, but `bytes` is NULL while only
// its name is known.
typedef struct {
    Hash hash;
    size_t size;
    unsigned char *bytes;
} Blob;

// A page holds some of a blob's bytes, and says which blob they belong to.
typedef struct {
    Hash hash;
    size_t blob_size, number, size;
    const unsigned char *bytes;
} BlobPage;

// A draft is a blob whose pages are still arriving, in order. Zero it to start.
typedef struct {
    Blob blob;
    size_t pages;
} BlobDraft;

bool blob_hash_read(const json_t *object, const char *key, Hash *hash, Error *error);
void blob_name(Blob *blob); // Sets the hash from the bytes.
void blob_clear(Blob *blob);

size_t blob_page_count(const Blob *blob);
BlobPage blob_page(const Blob *blob, size_t number);

// A page's JSON has the keys "hash", "size", "page" and "bytes". The reader decodes into `room`,
// which holds BLOB_PAGE_BYTES.
json_t *blob_page_write(BlobPage page);
bool blob_page_read(BlobPage *page, unsigned char *room, const json_t *json, Error *error);

// Adding the last page also checks the hash. The caller clears the draft's blob, whatever happens.
bool blob_draft_add(BlobDraft *draft, BlobPage page, Error *error);
bool blob_draft_read(BlobDraft *draft, const json_t *page, Error *error);
bool blob_draft_is_whole(const BlobDraft *draft);
