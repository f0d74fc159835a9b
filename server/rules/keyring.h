// The hashes of the volunteers' tokens, kept in memory so that a stranger's request can be refused
// without waiting for the ledger. Threads may share a keyring.
#pragma once

#include "server/caller.h"
#include "server/ledger/ledger.h"

typedef struct {
    pthread_mutex_t lock;
    struct KeyringEntry {
        Key hash;
        Caller caller;
    } * items; // The entries are in the order of their accounts.
    size_t count, capacity;
} Keyring;

// Adds an account or replaces its entry. Returns false if memory ran out.
bool keyring_put(Keyring *keyring, const Account *account);

// Returns the owner of a token, or ACCOUNT_NOBODY.
Caller keyring_find(Keyring *keyring, const Key *token_hash);
