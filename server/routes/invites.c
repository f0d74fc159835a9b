// The routes of invites: the operator makes and revokes them, and a stranger joins with one.
//
// As with a token, the operator's command makes the secret and sends only its hash. The secret
// travels in the fragment of the link and in the body of a POST, which no proxy logs.
#include "server/ledger/invites.h"

#include <math.h>

#include "common/base/name.h"
#include "server/routes/handlers.h"

enum { MOST_USES = 1000000, MOST_DAYS = 3650, DAY = 86400 };

static json_t *describe(const Invite *invite) {
    return json_pack("{s:I, s:I, s:I, s:s}", "id", (json_int_t)invite->id, "uses",
                     (json_int_t)invite->uses, "used", (json_int_t)invite->used, "expires_at",
                     clock_text(invite->expires_at, ISO_8601).text);
}

json_t *get_invites(Ledger *ledger, Query query) {
    return ledger_report_invites(ledger, query.page);
}

json_t *handle_add_invite(Coordinator *coordinator, const Post *post, Error *error) {
    Key hash;
    int64_t uses;
    double days;
    if (!wire_key(post->body, "secret_hash", &hash, error) ||
        !wire_id(post->body, "uses", &uses, error) ||
        !wire_amount(post->body, "days", &days, error))
        return NULL;
    if (uses > MOST_USES || days > MOST_DAYS || days <= 0)
        return FAIL_NULL(error, ERROR_INPUT, "a link has up to %d uses, and lasts up to %d days",
                         MOST_USES, MOST_DAYS);
    Invite invite;
    ledger_begin(coordinator->ledger, post->now);
    ledger_invite_add(coordinator->ledger, &hash, uses, post->now.wall + (int64_t)ceil(days * DAY));
    ledger_invite_find(coordinator->ledger, &hash, &invite);
    json_t *reply = coordinator_commit(coordinator, describe(&invite), error);
    if (reply)
        log_line(&coordinator->config.log, LOG_INFO, "link %lld is made", (long long)invite.id);
    return reply;
}

// Adds each account's name to `*names`. The keyring learns of them only after the commit.
static void revoke_accounts(Ledger *ledger, int64_t invite, json_t **names, json_t **ids) {
    Account account;
    for (int64_t id = 0; (id = ledger_invite_next_account(ledger, invite, id)) &&
                         ledger_account_get(ledger, id, &account);) {
        ledger_account_revoke(ledger, &account);
        wire_append(names, json_string(account.name.text));
        wire_append(ids, json_integer(id));
    }
}

json_t *handle_revoke_invite(Coordinator *coordinator, const Post *post, Error *error) {
    int64_t id;
    if (!wire_id(post->body, "id", &id, error)) return NULL;
    const json_t *with_accounts = json_object_get(post->body, "accounts");
    if (with_accounts && !json_is_boolean(with_accounts))
        return FAIL_NULL(error, ERROR_INPUT, "\"accounts\" must be true or false");
    json_t *names = json_array(), *ids = json_array();
    ledger_begin(coordinator->ledger, post->now);
    if (!ledger_invite_revoke(coordinator->ledger, id))
        coordinator_refuse(coordinator, ERROR_MISSING, "there is no link %lld", (long long)id);
    if (json_is_true(with_accounts)) revoke_accounts(coordinator->ledger, id, &names, &ids);
    if (!ids) coordinator_refuse(coordinator, ERROR_SYSTEM, "out of memory");
    json_t *reply = coordinator_commit(
        coordinator, json_pack("{s:I, s:o}", "id", (json_int_t)id, "revoked", names), error);
    // An account that is in the keyring already needs no memory.
    for (size_t i = 0; reply && i < json_array_size(ids); i++)
        keyring_put(&coordinator->keyring,
                    &(Account){.id = json_integer_value(json_array_get(ids, i))});
    if (reply)
        log_line(&coordinator->config.log, LOG_INFO, "link %lld is revoked, with %s", (long long)id,
                 text_count((double)json_array_size(ids), "account").text);
    json_decref(ids);
    return reply;
}

static bool read_secret(const json_t *body, Key *hash, Error *error) {
    const char *secret;
    if (!wire_string(body, "invite", &secret, error)) return false;
    *hash = key_digest(secret);
    return true;
}

// The invite's id is 0 if there is none.
static bool check_invite(const Invite *invite, Moment now, Error *error) {
    Text why =
        !invite->id          ? text_of("is not one of this search's, or was not copied whole")
        : invite->is_revoked ? text_of("has been revoked")
        : invite->used >= invite->uses ? text_of("is used up")
        : invite->expires_at <= now.wall
            ? text_of("expired on %s", clock_text(invite->expires_at, "%Y-%m-%d at %H:%M UTC").text)
            : text_of("%s", "");
    return !*why.text ||
           FAIL(error, ERROR_FORBIDDEN, "this link %s: ask the operator for a new one", why.text);
}

// It reads the mirror, so that a stranger without a good link never waits in line for the ledger.
static bool look_up(Coordinator *coordinator, const Post *post, Key *hash, Invite *invite,
                    Error *error) {
    if (!read_secret(post->body, hash, error)) return false;
    ledger_begin(coordinator->mirror, post->now);
    ledger_invite_find(coordinator->mirror, hash, invite);
    return ledger_end(coordinator->mirror, error) &&
           (invite->id || check_invite(invite, post->now, error));
}

json_t *handle_check_invite(Coordinator *coordinator, const Post *post, Error *error) {
    Key hash;
    Invite invite;
    if (!look_up(coordinator, post, &hash, &invite, error) ||
        !check_invite(&invite, post->now, error))
        return NULL;
    json_t *reply = describe(&invite);
    return reply ? reply : NO_MEMORY(error);
}

// Returns true if the account is new. A call that is repeated finds the account that it made.
static bool join(Coordinator *coordinator, const Key *hash, Moment now, Account *account) {
    Ledger *ledger = coordinator->ledger;
    Invite invite;
    Account known;
    Error refusal;
    ledger_invite_find(ledger, hash, &invite);
    if (ledger_account_of_token(ledger, &account->token_hash, &known)) {
        *account = known;
        return false;
    }
    if (!check_invite(&invite, now, &refusal)) return ledger_fail(ledger, &refusal), false;
    if (ledger_account_is_named_like(ledger, account->name.text))
        coordinator_refuse(coordinator, ERROR_CONFLICT, "the name '%s' is taken: choose another",
                           account->name.text);
    ledger_account_store(ledger, account);
    ledger_invite_use(ledger, invite.id, account->id);
    account->invite = invite.id;
    return true;
}

json_t *handle_join(Coordinator *coordinator, const Post *post, Error *error) {
    Key hash;
    Invite invite;
    const char *name;
    Account account = {.most_leases = DEFAULT_LEASES};
    if (!look_up(coordinator, post, &hash, &invite, error) ||
        !wire_string(post->body, "name", &name, error) || !name_tidy(&account.name, name, error) ||
        !wire_key(post->body, "token_hash", &account.token_hash, error))
        return NULL;
    ledger_begin(coordinator->ledger, post->now);
    bool is_new = join(coordinator, &hash, post->now, &account);
    json_t *reply = coordinator_commit(
        coordinator, json_pack("{s:s, s:b}", "name", account.name.text, "new", is_new), error);
    if (!reply || !is_new) return reply;
    log_line(&coordinator->config.log, LOG_INFO, "volunteer %s joined by link %lld",
             account.name.text, (long long)account.invite);
    return keyring_put(&coordinator->keyring, &account) ? reply
                                                        : (json_decref(reply), NO_MEMORY(error));
}
