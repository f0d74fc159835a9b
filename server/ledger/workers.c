// The tables of workers, their sessions and their setups.
#include "server/ledger/query.h"

int64_t ledger_worker_seen(Ledger *ledger, int64_t account, const LeaseRequest *request) {
    RUN(ledger,
        "INSERT INTO workers (identity, device, name, model, seen_at, account) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET name = ?3, model = ?4, "
        "seen_at = ?5, lost_at = NULL "
        "WHERE name != ?3 OR model != ?4 OR abs(seen_at - ?5) >= 60 OR lost_at NOT NULL",
        TEXT(request->identity.text), TEXT(request->device.text), TEXT(request->name.text),
        TEXT(request->model.text), INTEGER(ledger->now.wall), INTEGER(account));
    return SELECT_INTEGER(
        ledger, "SELECT id FROM workers WHERE account = ? AND identity = ? AND device = ?",
        INTEGER(account), TEXT(request->identity.text), TEXT(request->device.text));
}

void ledger_worker_seen_by_lease(Ledger *ledger, const Key *lease) {
    RUN(ledger,
        "UPDATE workers SET seen_at = ?1 "
        "WHERE id = (SELECT worker FROM leases WHERE key = ?2) AND abs(seen_at - ?1) >= 60",
        INTEGER(ledger->now.wall), TEXT(lease->text));
}

double ledger_worker_credit(Ledger *ledger, int64_t worker, const char *search) {
    return SELECT_REAL(ledger, "SELECT work FROM credits WHERE worker = ? AND search = ?",
                       INTEGER(worker), TEXT(search));
}

int64_t ledger_setup_of(Ledger *ledger, const LeaseRequest *request) {
    const Value *values =
        VALUES(TEXT(request->model.text), TEXT(request->driver.text), TEXT(request->build.text));
    query_run(ledger,
              "INSERT INTO setups (model, driver, build) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
              values);
    return query_integer(ledger, "SELECT id FROM setups WHERE (model, driver, build) = (?, ?, ?)",
                         values);
}

int64_t ledger_session_find(Ledger *ledger, const Key *session) {
    return SELECT_INTEGER(ledger, "SELECT id FROM sessions WHERE key = ?", TEXT(session->text));
}

int64_t ledger_session_add(Ledger *ledger, const Key *session) {
    return SELECT_INTEGER(ledger,
                          "INSERT INTO sessions (key, started_at) VALUES (?, ?) RETURNING id",
                          TEXT(session->text), INTEGER(ledger->now.wall));
}
