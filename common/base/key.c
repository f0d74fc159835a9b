// Makes, reads and compares keys.
#include "common/base/key.h"

#include <sodium.h>
#include <string.h>

Key key_digest_bytes(const char *bytes, size_t size) {
    unsigned char hash[16];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)bytes, size, NULL, 0);
    Key key;
    sodium_bin2hex(key.text, sizeof key.text, hash, sizeof hash);
    return key;
}

Key key_digest(const char *text) {
    return key_digest_bytes(text, strlen(text));
}

bool key_read(Key *key, const char *text) {
    const size_t length = sizeof key->text - 1;
    if (!text || strspn(text, "0123456789abcdef") != length || text[length]) return false;
    memcpy(key->text, text, sizeof key->text);
    return true;
}

bool key_equal(const Key *a, const Key *b) {
    return strcmp(a->text, b->text) == 0;
}
