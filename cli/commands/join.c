// `divvy join` makes a volunteer's account from a link, and remembers it for `divvy work`.
//
// The token is made here, and the coordinator gets only its hash. It is written to a draft before
// the coordinator hears of it, so a crash or a lost reply cannot leave an account without its
// token.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/support/account.h"
#include "cli/support/connection.h"
#include "cli/support/settings.h"
#include "common/base/name.h"
#include "common/base/random.h"
#include "common/protocol/invite.h"
#include "common/protocol/reply.h"

typedef struct {
    Client client;
    Key secret;
    Path folder, draft;
    SavedAccount before, account;
} Joining;

// A link that was copied from a forum or a letter may bring brackets or a full stop along. No error
// quotes the link.
static bool read_link(Joining *self, const char *link, Error *error) {
    link += strspn(link, " \t\r\n<(\"'");
    const char *mark = strstr(link, INVITE_MARK), *secret = mark ? mark + strlen(INVITE_MARK) : "";
    int length = (int)strcspn(secret, " \t\r\n>)\"'.,;");
    if (!mark || !key_read(&self->secret, text_of("%.*s", length, secret).text))
        return FAIL(error, ERROR_INPUT,
                    "that is not a whole link, which looks like https://HOST/" INVITE_MARK
                    "CODE with 32 letters and digits for CODE");
    // Some sites add a query to the links that they show.
    char *address = strndup(link, strcspn(link, "?#"));
    bool ok = address ? client_init(&self->client, address, error) : FAIL_MEMORY(error);
    free(address);
    return ok;
}

static bool is_same(const SavedAccount *a, const SavedAccount *b) {
    return !strcmp(a->server, b->server) && !strcmp(a->name.text, b->name.text);
}

// An earlier try under the same name may have made the account, so its token is used again.
static bool write_draft(Joining *self, Error *error) {
    SavedAccount *account = &self->account, tried;
    stpcpy(account->server, self->client.url);
    if (*self->client.ca_file.text && !realpath(self->client.ca_file.text, account->ca_file.text))
        return file_fail_to_read(self->client.ca_file.text, error);
    if (!account_folder(&self->folder, error) || !file_make_folder(self->folder.text, error) ||
        !account_load(&self->before, error) ||
        !path_format(&self->draft, error, "%s/joining.json", self->folder.text) ||
        !account_read(&tried, self->draft.text, error))
        return false;
    Random random = random_secret();
    stpcpy(account->token.text, random_key(&random).text);
    if (is_same(&tried, account)) account->token = tried.token;
    if (is_same(&self->before, account)) account->token = self->before.token;
    return account_write(account, self->draft.text, error);
}

// The ledger has only the hash of the earlier account's token, so this is its only copy.
static bool keep_earlier(const Joining *self, const Log *log, Error *error) {
    if (!*self->before.server || !strcmp(self->before.token.text, self->account.token.text))
        return true;
    Path kept;
    for (int n = 1; path_format(&kept, error, "%s/account-%d.json", self->folder.text, n); n++) {
        if (access(kept.text, F_OK) == 0) continue;
        if (!account_write(&self->before, kept.text, error)) return false;
        log_note(log, LOG_INFO, "Your earlier account, %s at %s, is kept in %s.",
                 self->before.name.text, self->before.server, kept.text);
        return true;
    }
    return false;
}

static bool make_account(Joining *self, bool *is_new, Error *error) {
    json_t *reply = connection_post(&self->client.link, "/v1/joins",
                                    json_pack("{s:s, s:s, s:s}", "invite", self->secret.text,
                                              "name", self->account.name.text, "token_hash",
                                              key_digest(self->account.token.text).text),
                                    error);
    if (!reply && error->kind != ERROR_NETWORK) unlink(self->draft.text);
    if (!reply) return false;
    bool ok = json_is_boolean(json_object_get(reply, "new"));
    *is_new = json_is_true(json_object_get(reply, "new"));
    json_decref(reply);
    return ok || FAIL(error, ERROR_NETWORK, "the reply is not a coordinator's");
}

static bool run(Context *context, Error *error) {
    Joining self = {0};
    const char *name = arguments_get(&context->arguments, "name", NULL);
    if (!name) return FAIL(error, ERROR_INPUT, "give the name to credit your work to: --name NAME");
    bool is_new;
    if (!read_link(&self, context->arguments.words[0], error) ||
        !name_tidy(&self.account.name, name, error) ||
        !settings_ca_file(context, &self.client, error) || !write_draft(&self, error) ||
        !make_account(&self, &is_new, error) || !keep_earlier(&self, &context->log, error) ||
        !file_publish(self.draft.text, self.before.file.text, error))
        return false;
    printf("You have %sjoined the search at %s as %s.\n"
           "Your account is in %s. Copy that file to your other machines.\n"
           "Now run: %s work\n",
           is_new ? "" : "already ", self.client.url, self.account.name.text, self.before.file.text,
           program_invocation_name);
    return true;
}

static const Option OPTIONS[] = {
    {"name", "NAME", "the name to credit your work to, which is public"},
    OPTION_CA_FILE,
    OPTIONS_END,
};

const Command COMMAND_JOIN = {
    .name = "join",
    .usage = "LINK --name NAME",
    .summary = "Join a search by its link. Then divvy work needs no options.",
    .example = "'https://HOST:8423/#join=CODE' --name ann",
    .options = OPTIONS,
    .least_words = 1,
    .most_words = 1,
    .run = run,
};
