// The tables of standings and of recalls.
#include "server/ledger/standings.h"

#include "server/ledger/query.h"

#define OF_SOURCE "WHERE account = ?1 AND worker = ?2 "
#define SOURCE(source) INTEGER((source).account), INTEGER((source).worker)

Standing ledger_standing_get(Ledger *ledger, Source source, const char *search) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   "SELECT full_unit, sampled, dropped, shortfall, clean, wrong, "
                   "next_sound, sound_until FROM standings " OF_SOURCE "AND search = ?3",
                   SOURCE(source), TEXT(search));
    if (!row) {
        int64_t newest = ledger_run_last(ledger);
        return (Standing){source, search, .next_sound = newest, .sound_until = newest};
    }
    Standing standing = {source,
                         search,
                         .full_unit = sqlite3_column_double(row, 0),
                         .sampled = sqlite3_column_double(row, 1),
                         .dropped = sqlite3_column_double(row, 2),
                         .shortfall = sqlite3_column_double(row, 3),
                         .clean = sqlite3_column_double(row, 4),
                         .wrong = sqlite3_column_int64(row, 5),
                         .next_sound = sqlite3_column_int64(row, 6),
                         .sound_until = sqlite3_column_int64(row, 7)};
    sqlite3_reset(row);
    return standing;
}

void ledger_standing_store(Ledger *ledger, const Standing *standing) {
    RUN(ledger,
        "INSERT OR REPLACE INTO standings (account, worker, search, full_unit, sampled, dropped, "
        "shortfall, clean, wrong, next_sound, sound_until) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?)",
        SOURCE(standing->source), TEXT(standing->search), REAL(standing->full_unit),
        REAL(standing->sampled), REAL(standing->dropped), REAL(standing->shortfall),
        REAL(standing->clean), INTEGER(standing->wrong), INTEGER(standing->next_sound),
        INTEGER(standing->sound_until));
}

int64_t ledger_source_wrong(Ledger *ledger, Source source) {
    return SELECT_INTEGER(ledger, "SELECT sum(wrong) FROM standings " OF_SOURCE, SOURCE(source));
}

void ledger_source_doubt(Ledger *ledger, Source source, int64_t lease) {
    RUN(ledger,
        "UPDATE standings SET sound_until = 0, next_sound = 0 " OF_SOURCE "AND sound_until >= ?3 "
        "AND search = (SELECT search FROM leases JOIN jobs ON jobs.id = job WHERE leases.id = ?3)",
        SOURCE(source), INTEGER(lease));
}

void ledger_recall_add(Ledger *ledger, Source source, int64_t worker, bool reopens) {
    RUN(ledger,
        "INSERT INTO recalls (account, worker, search, reopens, reached, last) "
        "SELECT account, ?3, search, ?4, sound_until, ?5 FROM standings " OF_SOURCE,
        SOURCE(source), INTEGER(worker), INTEGER(reopens), INTEGER(ledger_run_last(ledger)));
}

// Reopening goes first, since there is no point in a second run of work that is to be reopened.
bool ledger_recall_first(Ledger *ledger, Recall *recall) {
    sqlite3_stmt *row = SELECT_ONE(ledger,
                                   "SELECT id, account, worker, search, reopens, reached, last "
                                   "FROM recalls ORDER BY reopens DESC, id LIMIT 1",
                                   NO_VALUES);
    if (!row) return false;
    *recall = (Recall){.id = sqlite3_column_int64(row, 0),
                       .account = sqlite3_column_int64(row, 1),
                       .worker = sqlite3_column_int64(row, 2),
                       .search = text_of("%s", column_text(row, 3)),
                       .reopens = sqlite3_column_int(row, 4),
                       .reached = sqlite3_column_int64(row, 5),
                       .last = sqlite3_column_int64(row, 6)};
    sqlite3_reset(row);
    return true;
}

void ledger_recall_update(Ledger *ledger, const Recall *recall) {
    RUN(ledger, "UPDATE recalls SET reached = ?2 WHERE id = ?1", INTEGER(recall->id),
        INTEGER(recall->reached));
    RUN(ledger, "DELETE FROM recalls WHERE id = ? AND reached >= last", INTEGER(recall->id));
}
