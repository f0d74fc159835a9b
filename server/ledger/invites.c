// The table of invites, and that of when each link's accounts last asked for work.
#include "server/ledger/invites.h"

#include "server/ledger/objects.h"

void ledger_invite_add(Ledger *ledger, const Key *secret_hash, int64_t uses, int64_t expires_at) {
    RUN(ledger,
        "INSERT INTO invites (secret_hash, uses, made_at, expires_at) VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        TEXT(secret_hash->text), INTEGER(uses), INTEGER(ledger->now.wall), INTEGER(expires_at));
}

bool ledger_invite_find(Ledger *ledger, const Key *secret_hash, Invite *invite) {
    *invite = (Invite){0};
    sqlite3_stmt *row = SELECT_ONE(
        ledger, "SELECT id, uses, used, expires_at, is_revoked FROM invites WHERE secret_hash = ?",
        TEXT(secret_hash->text));
    if (!row) return false;
    *invite = (Invite){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                       sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3),
                       sqlite3_column_int(row, 4)};
    sqlite3_reset(row);
    return true;
}

bool ledger_invite_revoke(Ledger *ledger, int64_t invite) {
    return RUN(ledger, "UPDATE invites SET is_revoked = 1 WHERE id = ?", INTEGER(invite));
}

json_t *ledger_report_invites(Ledger *ledger, Page page) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "SELECT id, CASE WHEN is_revoked THEN 'revoked' WHEN used >= uses THEN 'used up' "
        "  WHEN expires_at <= ?2 THEN 'expired' ELSE 'open' END AS state, "
        "uses, used, quarantines, " DATE(made_at) ", " DATE(expires_at) " "
        "FROM invites WHERE id > ?1 ORDER BY id",
        INTEGER(page.after), INTEGER(ledger->now.wall));
    // clang-format on
    return rows_page(ledger, "invites", rows, page);
}

void ledger_invite_use(Ledger *ledger, int64_t invite, int64_t account) {
    RUN(ledger, "UPDATE accounts SET invite = ? WHERE id = ?", INTEGER(invite), INTEGER(account));
    RUN(ledger, "UPDATE invites SET used = used + 1 WHERE id = ?", INTEGER(invite));
}

int64_t ledger_invite_next_account(Ledger *ledger, int64_t invite, int64_t after) {
    return SELECT_INTEGER(
        ledger,
        "SELECT id FROM accounts WHERE invite = ? AND id > ? AND token_hash NOT NULL ORDER BY id",
        INTEGER(invite), INTEGER(after));
}

int64_t ledger_invite_quarantines(Ledger *ledger, int64_t account) {
    return SELECT_INTEGER(
        ledger,
        "SELECT quarantines FROM invites WHERE id = (SELECT invite FROM accounts WHERE id = ?)",
        INTEGER(account));
}

void ledger_invite_count_quarantines(Ledger *ledger, int64_t account) {
    RUN(ledger,
        "UPDATE invites SET quarantines = (SELECT count(*) FROM accounts AS a WHERE invite = "
        "invites.id AND (a.quarantine NOT NULL OR EXISTS "
        "(SELECT 1 FROM workers AS w WHERE account = a.id AND w.quarantine NOT NULL))) "
        "WHERE id = (SELECT invite FROM accounts WHERE id = ?)",
        INTEGER(account));
}

void ledger_note_asking(Ledger *ledger, const Account *account) {
    RUN(ledger,
        "INSERT INTO askers VALUES (?1, ?2) ON CONFLICT DO UPDATE SET asked_at = ?2 "
        "WHERE abs(asked_at - ?2) >= 60",
        INTEGER(account->invite), INTEGER(ledger->now.wall));
}

bool ledger_others_have_asked(Ledger *ledger, int64_t invite, int64_t seconds) {
    return SELECT_INTEGER(
        ledger, "SELECT 1 FROM askers INDEXED BY askers_by_time WHERE asked_at > ? AND invite != ?",
        INTEGER(ledger->now.wall - seconds), INTEGER(invite));
}
