// Invites, and the accounts that came from them. An invite is what the ledger keeps of a link: the
// hash of its secret, and its limits. Call these inside a transaction.
#pragma once

#include "server/ledger/ledger.h"

typedef struct {
    int64_t id, uses, used;
    int64_t expires_at; // This is Unix time.
    bool is_revoked;
} Invite;

// Adding the same hash again changes nothing.
void ledger_invite_add(Ledger *ledger, const Key *secret_hash, int64_t uses, int64_t expires_at);
bool ledger_invite_find(Ledger *ledger, const Key *secret_hash, Invite *invite);
bool ledger_invite_revoke(Ledger *ledger, int64_t invite); // It is false if there is none.
json_t *ledger_report_invites(Ledger *ledger, Page page);

// Marks a new account as having come from the invite, and counts the use.
void ledger_invite_use(Ledger *ledger, int64_t invite, int64_t account);

// Returns the invite's next account that has a token, or 0.
int64_t ledger_invite_next_account(Ledger *ledger, int64_t invite, int64_t after);

// Returns how many accounts from the same link as this one are in quarantine, or have a device that
// is. It is 0 for an account that came from no link.
int64_t ledger_invite_quarantines(Ledger *ledger, int64_t account);

// Counts those again. Call it after a quarantine or a pardon of one of the account's devices.
void ledger_invite_count_quarantines(Ledger *ledger, int64_t account);

// Notes that an account asks for work.
void ledger_note_asking(Ledger *ledger, const Account *account);

// Says whether any account that is not from this invite has asked for work in so many seconds.
bool ledger_others_have_asked(Ledger *ledger, int64_t invite, int64_t seconds);
