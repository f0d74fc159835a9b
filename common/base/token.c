// Reads a token from a text or a file, and makes a new one.
#include "common/base/token.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/encoding.h"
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
    Bytes text;
    text.bytes = file_read(path, 4096, &text.size, error);
    // A NUL would cut the token short unseen, so a file that holds one counts as holding no token.
    bool ok = text.bytes && encoding_decode(&text, path, error) &&
              token_parse(token, strlen(text.bytes) == text.size ? text.bytes : "", path, error);
    free(text.bytes);
    return ok;
}

bool token_create(Token *token, const char *path, Error *error) {
    Random random = random_secret();
    Text line = text_of("%s\n", random_key(&random).text);
    return file_write(path, line.text, FILE_PRIVATE, error) &&
           token_parse(token, line.text, path, error);
}
