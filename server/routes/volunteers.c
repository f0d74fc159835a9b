// The operator's routes for volunteers: adding, revoking and pardoning them.
#include "common/base/name.h"
#include "server/routes/handlers.h"

enum { MOST_LEASES = 1000000 };

static json_t *commit_account(Coordinator *coordinator, const Account *account, const char *event,
                              Error *error) {
    json_t *reply =
        coordinator_commit(coordinator, json_pack("{s:s}", "name", account->name.text), error);
    if (!reply) return NULL;
    log_line(&coordinator->config.log, LOG_INFO, "volunteer %s %s", account->name.text, event);
    return keyring_put(&coordinator->keyring, account) ? reply
                                                       : (json_decref(reply), NO_MEMORY(error));
}

static bool read_volunteer(const json_t *body, const char **name, Account *wanted, Error *error) {
    *wanted = (Account){.most_leases = DEFAULT_LEASES};
    return wire_string(body, "name", name, error) && name_tidy(&wanted->name, *name, error) &&
           wire_key(body, "token_hash", &wanted->token_hash, error) &&
           (!json_object_get(body, "leases") ||
            wire_id(body, "leases", &wanted->most_leases, error)) &&
           (wanted->most_leases <= MOST_LEASES ||
            FAIL(error, ERROR_INPUT, "a volunteer may hold %d leases at most", MOST_LEASES));
}

// The caller makes the token and sends its hash. So the call can be repeated, and the coordinator
// has no token to lose.
json_t *handle_add_volunteer(Coordinator *coordinator, const Post *post, Error *error) {
    Account wanted, known;
    const char *typed;
    if (!read_volunteer(post->body, &typed, &wanted, error)) return NULL;
    ledger_begin(coordinator->ledger, post->now);
    if (ledger_account_find(coordinator->ledger, typed, &known)) wanted.name = known.name;
    if (known.id == ACCOUNT_OPERATOR ||
        (*known.token_hash.text && !key_equal(&known.token_hash, &wanted.token_hash)))
        coordinator_refuse(
            coordinator, ERROR_CONFLICT, "the name '%s' is taken%s", known.name.text,
            known.id == ACCOUNT_OPERATOR ? "" : ": revoke its token to give it a new one");
    ledger_account_store(coordinator->ledger, &wanted);
    return commit_account(coordinator, &wanted, "has a new token", error);
}

json_t *handle_revoke(Coordinator *coordinator, const Post *post, Error *error) {
    Text name;
    if (!wire_label(post->body, "name", &name, error)) return NULL;
    ledger_begin(coordinator->ledger, post->now);
    Account account;
    if (coordinator_account(coordinator, name.text, &account) && account.id == ACCOUNT_OPERATOR)
        coordinator_refuse(coordinator, ERROR_INPUT,
                           "to change the operator's token, start divvy serve with another");
    ledger_account_revoke(coordinator->ledger, &account);
    return commit_account(coordinator, &account, "is revoked", error);
}

json_t *handle_pardon(Coordinator *coordinator, const Post *post, Error *error) {
    Text name;
    if (!wire_label(post->body, "name", &name, error)) return NULL;
    ledger_begin(coordinator->ledger, post->now);
    Account account;
    if (coordinator_account(coordinator, name.text, &account))
        ledger_pardon(coordinator->ledger, account.id);
    return commit_account(coordinator, &account, "is pardoned", error);
}
