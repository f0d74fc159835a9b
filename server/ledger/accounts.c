// The table of accounts, and the failures and quarantines of accounts and their workers.
#include "common/base/name.h"
#include "server/ledger/invites.h"
#include "server/ledger/query.h"

// The operator's leases are not counted: there may be thousands, and they have no limit.
#define SELECT_ACCOUNT                                                                             \
    "SELECT id, most_leases, token_hash, name, "                                                   \
    "iif(most_leases, (SELECT count(*) FROM heartbeats WHERE account = id), 0), invite "           \
    "FROM accounts "

static bool read_account(sqlite3_stmt *row, Account *account) {
    *account = (Account){0};
    if (!row) return false;
    account->id = sqlite3_column_int64(row, 0);
    account->most_leases = sqlite3_column_int64(row, 1);
    key_read(&account->token_hash, column_text(row, 2));
    account->name = text_of("%s", column_text(row, 3));
    account->leases_held = sqlite3_column_int64(row, 4);
    account->invite = sqlite3_column_int64(row, 5);
    sqlite3_reset(row);
    return true;
}

bool ledger_account_get(Ledger *ledger, int64_t id, Account *account) {
    return read_account(SELECT_ONE(ledger, SELECT_ACCOUNT "WHERE id = ?", INTEGER(id)), account);
}

// An older ledger may hold a name that is not tidy, so the name as it was typed comes first.
bool ledger_account_find(Ledger *ledger, const char *name, Account *account) {
    Text tidy;
    Error ignored;
    return read_account(
        SELECT_ONE(ledger, SELECT_ACCOUNT "WHERE name IN (?1, ?2) ORDER BY name != ?1", TEXT(name),
                   TEXT(name_tidy(&tidy, name, &ignored) ? tidy.text : name)),
        account);
}

bool ledger_account_of_token(Ledger *ledger, const Key *token_hash, Account *account) {
    return read_account(
        SELECT_ONE(ledger, SELECT_ACCOUNT "WHERE token_hash = ?", TEXT(token_hash->text)), account);
}

bool ledger_account_is_named_like(Ledger *ledger, const char *name) {
    return SELECT_INTEGER(ledger, "SELECT 1 FROM accounts WHERE name_key = folded(?)", TEXT(name));
}

bool ledger_account_next(Ledger *ledger, Account *account) {
    return read_account(
        SELECT_ONE(ledger, SELECT_ACCOUNT "WHERE id > ? ORDER BY id LIMIT 1", INTEGER(account->id)),
        account);
}

bool ledger_accounts_have_volunteer(Ledger *ledger) {
    return SELECT_INTEGER(ledger, "SELECT 1 FROM accounts WHERE token_hash IS NOT NULL LIMIT 1",
                          NO_VALUES);
}

void ledger_account_store(Ledger *ledger, Account *account) {
    account->id = SELECT_INTEGER(
        ledger,
        "INSERT INTO accounts (name, name_key, token_hash, most_leases) "
        "VALUES (?1, folded(?1), ?2, ?3) ON CONFLICT (name) "
        "DO UPDATE SET token_hash = ?2, most_leases = ?3, revoked_at = NULL RETURNING id",
        TEXT(account->name.text), TEXT(account->token_hash.text), INTEGER(account->most_leases));
}

void ledger_account_revoke(Ledger *ledger, Account *account) {
    account->token_hash = (Key){""};
    RUN(ledger,
        "UPDATE accounts SET token_hash = NULL, revoked_at = ? WHERE id = ? AND token_hash NOT "
        "NULL",
        INTEGER(ledger->now.wall), INTEGER(account->id));
    ledger_leases_end_of_account(ledger, account->id);
}

Strikes ledger_strike(Ledger *ledger, int64_t account, int64_t worker, bool failed) {
    return (Strikes){SELECT_INTEGER(ledger,
                                    "UPDATE workers SET strikes = (strikes + 1) * ?2 "
                                    "WHERE id = ?1 AND (strikes OR ?2) RETURNING strikes",
                                    INTEGER(worker), INTEGER(failed)),
                     SELECT_INTEGER(ledger,
                                    "UPDATE accounts SET strikes = (strikes + 1) * ?2 "
                                    "WHERE id = ?1 AND (strikes OR ?2) RETURNING strikes",
                                    INTEGER(account), INTEGER(failed))};
}

void ledger_quarantine_worker(Ledger *ledger, int64_t worker, const char *why) {
    int64_t account = SELECT_INTEGER(
        ledger,
        "UPDATE workers SET quarantine = ?, quarantined_at = ? WHERE id = ? RETURNING account",
        TEXT(why), INTEGER(ledger->now.wall), INTEGER(worker));
    ledger_invite_count_quarantines(ledger, account);
}

void ledger_quarantine_account(Ledger *ledger, int64_t account, const char *why) {
    RUN(ledger, "UPDATE accounts SET quarantine = ?, quarantined_at = ? WHERE id = ?", TEXT(why),
        INTEGER(ledger->now.wall), INTEGER(account));
}

void ledger_pardon(Ledger *ledger, int64_t account) {
    RUN(ledger, "UPDATE accounts SET strikes = 0, quarantine = NULL WHERE id = ?",
        INTEGER(account));
    RUN(ledger, "UPDATE workers SET strikes = 0, quarantine = NULL WHERE account = ?",
        INTEGER(account));
    RUN(ledger, "UPDATE standings SET wrong = 0, shortfall = 0 WHERE account = ?",
        INTEGER(account));
    ledger_invite_count_quarantines(ledger, account);
}

Text ledger_quarantine_of(Ledger *ledger, int64_t worker) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT coalesce(w.quarantine, a.quarantine, "
                   "iif(a.id != ?2 AND token_hash IS NULL, 'its token is revoked', '')) "
                   "FROM workers AS w JOIN accounts AS a ON a.id = account WHERE w.id = ?1",
                   INTEGER(worker), INTEGER(ACCOUNT_OPERATOR));
    return text_of("%s", row ? column_text(row, 0) : "");
}
