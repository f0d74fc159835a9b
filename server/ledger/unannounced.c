// The table of factors that wait for --on-factor.
#include "server/ledger/unannounced.h"

#include "server/ledger/objects.h"

#define ENTER_FACTOR                                                                               \
    " ON main.findings WHEN new.list = '" LIST_FACTORS "' AND NOT new.is_repeat "                  \
    "BEGIN INSERT OR IGNORE INTO unannounced VALUES (new.id); END;"

// The triggers are temporary, so that a ledger collects nothing while no one is listening. A
// divisor becomes a factor late if the finding that had ended its row is taken back.
void ledger_unannounced_collect(Ledger *ledger) {
    query_script(ledger, "CREATE TEMP TRIGGER factor_found AFTER INSERT" ENTER_FACTOR
                         "CREATE TEMP TRIGGER factor_promoted AFTER UPDATE OF list" ENTER_FACTOR);
}

json_t *ledger_unannounced_list(Ledger *ledger, int64_t most) {
    // clang-format off
    sqlite3_stmt *rows = SELECT_ALL(ledger,
        "SELECT id, job, entry AS \":json\", " DATE(found_at) " FROM unannounced "
        "CROSS JOIN findings ON id = finding ORDER BY finding LIMIT ?", INTEGER(most));
    // clang-format on
    json_t *list = json_array();
    while (query_step(ledger, rows)) wire_append(&list, row_object(ledger, rows));
    if (!list) query_fail_memory(ledger);
    return list;
}

void ledger_unannounced_remove(Ledger *ledger, int64_t finding) {
    RUN(ledger, "DELETE FROM unannounced WHERE finding = ?", INTEGER(finding));
}
