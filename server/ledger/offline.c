// The tables of offline leases and of allowances.
#include "server/ledger/offline.h"

#include "server/ledger/query.h"

static const Allowance NO_ALLOWANCE = {.days = 0, .share = 0.1};

// A row outlives its lease until the next save, so only the rows of leases that are still held
// count.
#define HELD "offline_leases JOIN heartbeats USING (lease) "

Allowance ledger_allowance_get(Ledger *ledger, int64_t account) {
    sqlite3_stmt *row = SELECT_ONE(ledger, "SELECT days, share FROM allowances WHERE account = ?",
                                   INTEGER(account));
    if (!row) return NO_ALLOWANCE;
    Allowance allowance = {sqlite3_column_double(row, 0), sqlite3_column_double(row, 1)};
    sqlite3_reset(row);
    return allowance;
}

void ledger_allowance_set(Ledger *ledger, int64_t account, Allowance allowance) {
    RUN(ledger, "INSERT OR REPLACE INTO allowances VALUES (?, ?, ?)", INTEGER(account),
        REAL(allowance.days), REAL(allowance.share));
}

void ledger_offline_add(Ledger *ledger, int64_t lease, double work, double seconds) {
    RUN(ledger, "INSERT INTO offline_leases VALUES (?, ?, ?)", INTEGER(lease), REAL(work),
        REAL(seconds));
}

bool ledger_offline_holds(Ledger *ledger, int64_t lease) {
    return SELECT_INTEGER(ledger, "SELECT 1 FROM " HELD "WHERE lease = ?", INTEGER(lease));
}

double ledger_offline_work(Ledger *ledger, int64_t account, int64_t job) {
    return SELECT_REAL(
        ledger, "SELECT total(offline_leases.work) FROM " HELD "WHERE account = ? AND +job = ?",
        INTEGER(account), INTEGER(job));
}

void ledger_offline_set_up(Ledger *ledger, int64_t lease, int64_t setup) {
    RUN(ledger, "UPDATE leases SET setup = ? WHERE id = ?", INTEGER(setup), INTEGER(lease));
}

void ledger_offline_shorten(Ledger *ledger, int64_t account, double seconds) {
    RUN(ledger,
        "UPDATE heartbeats SET due = min(due, ?1), last = min(last, ?1) "
        "WHERE account = ?2 AND lease IN (SELECT lease FROM offline_leases)",
        REAL(ledger->now.steady + seconds), INTEGER(account));
    ledger_offline_save(ledger);
}

void ledger_offline_save(Ledger *ledger) {
    RUN(ledger, "DELETE FROM offline_leases WHERE lease NOT IN (SELECT lease FROM heartbeats)",
        NO_VALUES);
    RUN(ledger,
        "UPDATE offline_leases SET seconds_left = "
        "(SELECT last - ? FROM heartbeats WHERE lease = offline_leases.lease)",
        REAL(ledger->now.steady));
}

void ledger_offline_resume(Ledger *ledger) {
    RUN(ledger,
        "UPDATE heartbeats SET due = ?1 + seconds_left, last = ?1 + seconds_left "
        "FROM offline_leases WHERE offline_leases.lease = heartbeats.lease",
        REAL(ledger->now.steady));
}
