// The tables of workers and their sessions.
#include "server/ledger/query.h"

int64_t ledger_worker_seen(Ledger *ledger, const LeaseRequest *request) {
    RUN(ledger,
        "INSERT INTO workers (identity, device, name, model, seen_at) VALUES (?1, ?2, ?3, ?4, ?5) "
        "ON CONFLICT DO UPDATE SET name = ?3, model = ?4, seen_at = ?5 "
        "WHERE name != ?3 OR model != ?4 OR abs(seen_at - ?5) >= 60",
        TEXT(request->identity.text), TEXT(request->device.text), TEXT(request->name.text),
        TEXT(request->model.text), INTEGER(ledger->now.wall));
    return SELECT_INTEGER(ledger, "SELECT id FROM workers WHERE identity = ? AND device = ?",
                          TEXT(request->identity.text), TEXT(request->device.text));
}

void ledger_worker_seen_by_lease(Ledger *ledger, const Key *lease) {
    RUN(ledger,
        "UPDATE workers SET seen_at = ?1 "
        "WHERE id = (SELECT worker FROM leases WHERE key = ?2) AND abs(seen_at - ?1) >= 60",
        INTEGER(ledger->now.wall), TEXT(lease->text));
}

void ledger_worker_credit(Ledger *ledger, int64_t worker, double seconds) {
    RUN(ledger,
        "UPDATE workers SET units_done = units_done + 1, seconds = seconds + ?, seen_at = ? WHERE "
        "id = ?",
        REAL(seconds), INTEGER(ledger->now.wall), INTEGER(worker));
}

int64_t ledger_session_find(Ledger *ledger, const Key *session) {
    return SELECT_INTEGER(ledger, "SELECT id FROM sessions WHERE key = ?", TEXT(session->text));
}

int64_t ledger_session_add(Ledger *ledger, const LeaseRequest *request) {
    RUN(ledger, "INSERT INTO sessions (key, build, started_at) VALUES (?, ?, ?)",
        TEXT(request->session.text), TEXT(request->build.text), INTEGER(ledger->now.wall));
    return sqlite3_last_insert_rowid(ledger->database);
}
