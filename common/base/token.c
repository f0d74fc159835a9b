// Tokens.
#include "common/base/token.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/random.h"
#include "common/base/text.h"

bool token_parse(Token *token, const char *text, const char *source, Error *error) {
    const char *const blanks = " \t\r\n";
    text += strspn(text, blanks);
    size_t length = 0;
    while (text[length] > ' ' && text[length] <= '~') length++;
    if (!length || length >= sizeof token->text || text[length + strspn(text + length, blanks)])
        return FAIL(error, ERROR_INPUT,
                    "%s must hold the token alone: 1 to 255 printable ASCII characters, no spaces",
                    source);
    memcpy(token->text, text, length);
    token->text[length] = '\0';
    return true;
}

bool token_read(Token *token, const char *path, Error *error) {
    size_t size;
    char *bytes = file_read(path, 4096, &size, error);
    if (!bytes) return false;
    text_narrow_to_ascii(bytes, size);
    bool ok = token_parse(token, bytes, path, error);
    free(bytes);
    return ok;
}

bool token_create(Token *token, const char *path, Error *error) {
    Random random = random_secret();
    Text line = text_of("%s\n", random_key(&random).text);
    return file_write(path, line.text, error) && token_parse(token, line.text, path, error);
}
