// A key is 32 hexadecimal digits. A random one names a lease, a worker or a session, and a digest
// stands for a text, such as a token or a result.
#pragma once

#include "common/base/types.h"

typedef struct {
    char text[33];
} Key;

Key key_digest(const char *text);          // Returns the text's BLAKE2b hash, in 16 bytes.
bool key_read(Key *key, const char *text); // Returns false unless `text` is a key. It may be NULL.
bool key_equal(const Key *a, const Key *b);

// Returns the same hash as key_digest, of bytes that need not end in a NUL.
Key key_digest_bytes(const char *bytes, size_t size);
