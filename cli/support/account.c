// Reads and writes the file that holds a volunteer's account.
#include "cli/support/account.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/arguments.h"
#include "common/base/encoding.h"
#include "common/protocol/wire.h"

enum { LARGEST_FILE = 1 << 16 };

bool account_folder(Path *folder, Error *error) {
    const char *base = environment_value("XDG_CONFIG_HOME"), *below = "";
    if (!base || *base != '/') base = environment_value("HOME"), below = "/.config";
    return base ? path_format(folder, error, "%s%s/divvy", base, below)
                : FAIL(error, ERROR_INPUT,
                       "HOME is not set, so there is nowhere to keep an account");
}

static bool read_members(SavedAccount *account, const json_t *json, Error *error) {
    const char *server, *token, *ca_file = "";
    if (!wire_string(json, "server", &server, error) ||
        !wire_label(json, "name", &account->name, error) ||
        !wire_string(json, "token", &token, error) ||
        !token_parse(&account->token, token, "\"token\"", error) ||
        (json_object_get(json, "ca_file") && !wire_string(json, "ca_file", &ca_file, error)))
        return false;
    if (!*server || strlen(server) >= sizeof account->server)
        return FAIL(error, ERROR_INPUT, "\"server\" must be a coordinator's address");
    stpcpy(account->server, server);
    return path_format(&account->ca_file, error, "%s", ca_file);
}

bool account_read(SavedAccount *account, const char *path, Error *error) {
    *account = (SavedAccount){0};
    if (!path_format(&account->file, error, "%s", path)) return false;
    if (access(path, F_OK) != 0) return true;
    Bytes text;
    text.bytes = file_read(path, LARGEST_FILE, &text.size, error);
    if (!text.bytes || !encoding_decode(&text, path, error)) return free(text.bytes), false;
    json_t *json = wire_parse(text.bytes, text.size, error);
    // The parser's message may quote the token.
    if (!json) error_set(error, ERROR_INPUT, "it is not a JSON object");
    bool ok = json && read_members(account, json, error);
    json_decref(json);
    free(text.bytes);
    return ok || FAIL(error, ERROR_INPUT, "cannot use %s: %s", path, error->message);
}

bool account_load(SavedAccount *account, Error *error) {
    Path folder, path;
    *account = (SavedAccount){0};
    return !account_folder(&folder, error) ||
           (path_format(&path, error, "%s/" ACCOUNT_FILE, folder.text) &&
            account_read(account, path.text, error));
}

bool account_write(const SavedAccount *account, const char *path, Error *error) {
    json_t *json = json_pack("{s:s, s:s, s:s, s:s*}", "server", account->server, "name",
                             account->name.text, "token", account->token.text, "ca_file",
                             *account->ca_file.text ? account->ca_file.text : NULL);
    char *text = json_dumps(json, JSON_INDENT(2));
    bool ok = text ? file_write(path, text, FILE_PRIVATE, error)
                   : FAIL(error, ERROR_INPUT, "the address and --ca-file must be valid UTF-8");
    free(text);
    json_decref(json);
    return ok;
}
