// The table of leases, and their deadlines.
#include <math.h>
#include <string.h>

#include "common/math/number.h"
#include "server/ledger/query.h"

bool ledger_lease_find(Ledger *ledger, const Key *key, LeaseRecord *lease) {
    sqlite3_stmt *row = SELECT_ONE(
        ledger,
        "SELECT l.id, job, worker, session, start, stop, tag_width, tags, ringers, "
        "exhaustive, outcome, digest, reason, account, repeats, withdrawn NOT NULL, scan "
        "FROM leases AS l JOIN workers ON workers.id = worker WHERE key = ?",
        TEXT(key->text));
    if (!row) return false;
    *lease = (LeaseRecord){.id = sqlite3_column_int64(row, 0),
                           .job = sqlite3_column_int64(row, 1),
                           .worker = sqlite3_column_int64(row, 2),
                           .session = sqlite3_column_int64(row, 3),
                           .key = *key,
                           .span = column_span(ledger, row, 4),
                           .challenge.tags.width = (unsigned)sqlite3_column_int(row, 6),
                           .challenge.exhaustive = sqlite3_column_int(row, 9),
                           .outcome = text_of("%s", column_text(row, 10)),
                           .account = sqlite3_column_int64(row, 13),
                           .first_run = sqlite3_column_int64(row, 14),
                           .is_void = sqlite3_column_int(row, 15),
                           .scan = sqlite3_column_int64(row, 16)};
    column_tags(ledger, row, 7, &lease->challenge.tags);
    column_hits(ledger, row, 8, lease->span, &lease->challenge.ringers);
    key_read(&lease->digest, column_text(row, 11));
    error_set(&lease->reason, ERROR_NONE, "%s", column_text(row, 12));
    return true;
}

// The span lies in one unit, and keeps that unit's level.
static void set_state(Ledger *ledger, int64_t job, Span span, UnitState state, int64_t lease) {
    Span rest = span;
    Unit unit;
    if (ledger_unit_next(ledger, job, &rest, &unit))
        ledger_unit_set(ledger, unit_part(unit, span, state, lease));
}

void ledger_lease_add(Ledger *ledger, LeaseRecord *lease, LeaseTerm term, double size,
                      double rate) {
    RUN(ledger,
        "INSERT INTO leases (key, job, start, stop, worker, session, setup, repeats, leased_at, "
        "held, tag_width, tags, ringers, exhaustive, scan) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), ?, 1, 0, zeroblob(128), x'', 0, ?)",
        TEXT(lease->key.text), INTEGER(lease->job), POINT(lease->span.begin),
        POINT(lease->span.end), INTEGER(lease->worker), INTEGER(lease->session),
        INTEGER(lease->setup), INTEGER(lease->first_run), INTEGER(ledger->now.wall),
        INTEGER(lease->scan));
    lease->id = sqlite3_last_insert_rowid(ledger->database);
    RUN(ledger, "INSERT INTO heartbeats VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, ?)", INTEGER(lease->id),
        INTEGER(lease->job), INTEGER(lease->account), INTEGER(lease->worker), REAL(term.due),
        REAL(term.last), REAL(rate), INTEGER(lease->first_run), REAL(size));
    if (lease->first_run)
        ledger_second_run_take(ledger, lease->first_run, lease->span);
    else
        set_state(ledger, lease->job, lease->span, UNIT_LEASED, lease->id);
}

void ledger_lease_challenge(Ledger *ledger, LeaseRecord *lease) {
    Challenge *challenge = &lease->challenge;
    if (RUN(ledger,
            "UPDATE leases SET tag_width = ?, tags = ?, ringers = ?, exhaustive = ? "
            "WHERE id = ? AND NOT tag_width",
            INTEGER(challenge->tags.width), TAGS(&challenge->tags), HITS(&challenge->ringers),
            INTEGER(challenge->exhaustive), INTEGER(lease->id)))
        return;
    challenge_clear(challenge);
    Key key = lease->key;
    ledger_lease_find(ledger, &key, lease);
}

int64_t ledger_leases_count(Ledger *ledger) {
    return SELECT_INTEGER(ledger, "SELECT count(*) FROM heartbeats", NO_VALUES);
}

void ledger_lease_record(Ledger *ledger, const LeaseRecord *lease, const Result *result) {
    const HitList none = {0},
                  *hits = !strcmp(lease->outcome.text, "accepted") ? &result->tally.hits : &none;
    RUN(ledger,
        "UPDATE leases SET outcome = ?, reason = nullif(?, ''), failed = ?, digest = ?, "
        "reached = ?, canary = ?, hits = ?, seconds = ?, judged_at = ?, work = ?, "
        "repeats = nullif(?, 0) WHERE id = ?",
        TEXT(lease->outcome.text), TEXT(lease->reason.message), INTEGER(lease->failed),
        TEXT(lease->digest.text), POINT(result->reached),
        TEXT(number_text(result->tally.canary).text), HITS(hits), REAL(result->seconds),
        INTEGER(ledger->now.wall), REAL(lease->work), INTEGER(lease->first_run),
        INTEGER(lease->id));
}

bool ledger_lease_renew(Ledger *ledger, int64_t account, const LeaseProgress *beat, double due) {
    return RUN(
        ledger,
        "UPDATE heartbeats SET due = min(?, last), work = ?, rate = coalesce(nullif(?, 0), rate) "
        "WHERE lease = (SELECT id FROM leases WHERE key = ?) AND +account = ?",
        REAL(due), REAL(beat->work), REAL(beat->rate), TEXT(beat->lease.text), INTEGER(account));
}

void ledger_lease_hits(Ledger *ledger, int64_t lease, Span within, HitList *hits) {
    sqlite3_stmt *row = SELECT_ONE(ledger, "SELECT hits FROM leases WHERE id = ?", INTEGER(lease));
    if (row) column_hits(ledger, row, 0, within, hits);
}

int64_t ledger_lease_account(Ledger *ledger, int64_t lease) {
    return SELECT_INTEGER(ledger, "SELECT account FROM heartbeats WHERE lease = ?", INTEGER(lease));
}

Tags ledger_lease_tags(Ledger *ledger, int64_t lease) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, "SELECT tag_width, tags FROM leases WHERE id = ?", INTEGER(lease));
    Tags tags = {.width = row ? (unsigned)sqlite3_column_int(row, 0) : TAG_SLOT_BITS};
    if (row) column_tags(ledger, row, 1, &tags);
    return tags;
}

LeaseKeys ledger_leases_held(Ledger *ledger, int64_t worker, int64_t session) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger, "SELECT key FROM leases WHERE held AND worker = ? AND session = ? ORDER BY id",
        INTEGER(worker), INTEGER(session));
    LeaseKeys keys = {0};
    while (keys.count < WORKER_MAX_LEASES && query_step(ledger, rows))
        keys.count += key_read(&keys.items[keys.count], column_text(rows, 0));
    return keys;
}

int ledger_lease_end(Ledger *ledger, int64_t lease) {
    RUN(ledger,
        "INSERT INTO standings (account, worker, search, dropped, next_sound, sound_until) "
        "SELECT account, 0, search, size, lease - 1, lease - 1 FROM heartbeats "
        "JOIN jobs ON jobs.id = job WHERE lease = ? AND account != ? "
        "ON CONFLICT DO UPDATE SET dropped = dropped + excluded.dropped",
        INTEGER(lease), INTEGER(ACCOUNT_OPERATOR));
    RUN(ledger, "DELETE FROM heartbeats WHERE lease = ?", INTEGER(lease));
    sqlite3_stmt *row =
        SELECT_ONE(ledger, "SELECT job, start, stop, repeats FROM leases WHERE id = ? AND held",
                   INTEGER(lease));
    if (!row) return 0;
    Span span = column_span(ledger, row, 1);
    int64_t job = sqlite3_column_int64(row, 0), first_run = sqlite3_column_int64(row, 3);
    if (first_run)
        ledger_second_run_add(ledger, first_run, span);
    else
        set_state(ledger, job, span, UNIT_OPEN, 0);
    return RUN(ledger, "UPDATE leases SET held = 0 WHERE id = ?", INTEGER(lease));
}

// Ends leases for as long as the query finds one.
static int end_each(Ledger *ledger, const char *sql, const Value *values) {
    int count = 0;
    for (int64_t lease; (lease = query_integer(ledger, sql, values));)
        count += ledger_lease_end(ledger, lease);
    return count;
}

int ledger_leases_end_overdue(Ledger *ledger) {
    RUN(ledger,
        "UPDATE workers SET lost_at = ? WHERE id IN "
        "(SELECT worker FROM heartbeats INDEXED BY heartbeats_due WHERE due < ? AND due < last)",
        INTEGER(ledger->now.wall), REAL(ledger->now.steady));
    return end_each(ledger, "SELECT lease FROM heartbeats WHERE due < ?",
                    VALUES(REAL(ledger->now.steady)));
}

int ledger_leases_end_of_job(Ledger *ledger, int64_t job) {
    return end_each(ledger, "SELECT lease FROM heartbeats WHERE job = ?", VALUES(INTEGER(job)));
}

int ledger_leases_end_of_identity(Ledger *ledger, int64_t account, const Key *identity) {
    return end_each(ledger,
                    "SELECT lease FROM heartbeats WHERE worker IN "
                    "(SELECT id FROM workers WHERE account = ? AND identity = ?)",
                    VALUES(INTEGER(account), TEXT(identity->text)));
}

int ledger_leases_end_of_worker(Ledger *ledger, int64_t worker) {
    return end_each(ledger, "SELECT lease FROM heartbeats WHERE worker = ?",
                    VALUES(INTEGER(worker)));
}

int ledger_leases_end_of_account(Ledger *ledger, int64_t account) {
    return end_each(ledger, "SELECT lease FROM heartbeats WHERE account = ?",
                    VALUES(INTEGER(account)));
}

void ledger_leases_resume(Ledger *ledger, LeaseTerm term) {
    RUN(ledger,
        "INSERT INTO heartbeats SELECT l.id, job, account, worker, ?, iif(account = ?, ?, ?), 0, "
        "0, coalesce(repeats, 0), 0 FROM leases AS l INDEXED BY leases_held "
        "JOIN workers ON workers.id = worker WHERE held",
        REAL(term.due), INTEGER(ACCOUNT_OPERATOR), REAL(HUGE_VAL), REAL(term.last));
}
