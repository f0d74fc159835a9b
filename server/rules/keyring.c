// Looking up and changing the hashes of the volunteers' tokens.
#include "server/rules/keyring.h"

#include "common/base/list.h"

// An account that has no token gets an empty hash, which nothing matches.
bool keyring_put(Keyring *keyring, const Account *account) {
    struct KeyringEntry entry = {account->token_hash, {account->id, account->most_leases}};
    pthread_mutex_lock(&keyring->lock);
    size_t i = keyring->count;
    while (i && keyring->items[i - 1].caller.account > account->id) i--;
    bool is_known = i && keyring->items[i - 1].caller.account == account->id;
    bool ok = is_known || LIST_PUSH(keyring, entry);
    for (size_t at = keyring->count - 1; ok && !is_known && at > i; at--)
        keyring->items[at] = keyring->items[at - 1];
    if (ok) keyring->items[i - is_known] = entry;
    pthread_mutex_unlock(&keyring->lock);
    return ok;
}

// The search does not take constant time. At most that tells a stranger about a hash, which does
// not give its token.
Caller keyring_find(Keyring *keyring, const Key *token_hash) {
    Caller caller = {ACCOUNT_NOBODY, 0};
    pthread_mutex_lock(&keyring->lock);
    for (size_t i = 0; i < keyring->count && !caller.account; i++)
        if (key_equal(&keyring->items[i].hash, token_hash)) caller = keyring->items[i].caller;
    pthread_mutex_unlock(&keyring->lock);
    return caller;
}
