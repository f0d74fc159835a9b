// The table of result lines for another project.
#include "server/ledger/query.h"

#define SELECT_RECEIPTS "SELECT line, step != 'stored' FROM receipts "

bool ledger_receipt_add(Ledger *ledger, uint64_t row, int64_t job, int64_t basis,
                        const char *line) {
    const Value *values = VALUES(TEXT(line), INTEGER(job), INTEGER(basis), INTEGER((int64_t)row));
    if (query_run(ledger,
                  "INSERT INTO receipts (line, job, basis, row, step) "
                  "VALUES (?, nullif(?, 0), ?, ?, 'stored') ON CONFLICT DO NOTHING",
                  values))
        return true;
    query_run(ledger,
              "UPDATE receipts SET job = nullif(?2, 0), basis = ?3, "
              "step = iif(step = 'closed', 'stored', step) WHERE line = ?1 AND +row = ?4",
              values);
    return false;
}

static void advance(Ledger *ledger, const char *from, const char *to) {
    RUN(ledger,
        "UPDATE receipts INDEXED BY receipts_open SET step = ?2 WHERE step != 'closed' AND step = "
        "?1",
        TEXT(from), TEXT(to));
}

void ledger_receipts_mark_appended(Ledger *ledger) {
    advance(ledger, "stored", "appended");
}

void ledger_receipts_close(Ledger *ledger) {
    advance(ledger, "appended", "closed");
}

static json_t *list_of(Ledger *ledger, sqlite3_stmt *rows) {
    json_t *list = json_array();
    while (query_step(ledger, rows))
        wire_append(&list, json_pack("{s:s, s:b}", "line", column_text(rows, 0), "appended",
                                     sqlite3_column_int(rows, 1)));
    if (!list) query_fail_memory(ledger);
    return list;
}

json_t *ledger_receipts_open(Ledger *ledger) {
    return list_of(ledger, SELECT_ALL(ledger,
                                      SELECT_RECEIPTS
                                      "INDEXED BY receipts_open WHERE step != 'closed' ORDER BY id",
                                      NO_VALUES));
}

json_t *ledger_receipts_of_row(Ledger *ledger, uint64_t row) {
    return list_of(ledger, SELECT_ALL(ledger, SELECT_RECEIPTS "WHERE row = ? ORDER BY id",
                                      INTEGER((int64_t)row)));
}

json_t *ledger_receipts_resting_on(Ledger *ledger, uint64_t row, int64_t job, int64_t basis) {
    return list_of(ledger, SELECT_ALL(ledger,
                                      SELECT_RECEIPTS "WHERE row = ? AND job = ? AND basis = ? "
                                                      "ORDER BY id",
                                      INTEGER((int64_t)row), INTEGER(job), INTEGER(basis)));
}

json_t *ledger_receipts_from_elsewhere(Ledger *ledger) {
    return list_of(ledger,
                   SELECT_ALL(ledger, SELECT_RECEIPTS "WHERE job IS NULL ORDER BY id", NO_VALUES));
}
