// Noticing that the ledger's disk is full, and that it can be written again.
#include "server/ledger/health.h"
#include "server/ledger/query.h"
#include "server/ledger/views.h"

enum { LEAST_FREE_BYTES = 1 << 20 };

void ledger_check_disk(Ledger *ledger, Moment now) {
    LedgerSpace space;
    flag_set(&ledger->health.is_disk_full,
             ledger_space(ledger, &space) && space.disk > 0 && space.disk_free < LEAST_FREE_BYTES);
    if (!flag_is_raised(&ledger->health.has_failed_write)) return;
    Error error;
    ledger_begin(ledger, now);
    query_script(ledger, text_of("PRAGMA user_version = %d", SCHEMA_VERSION).text);
    if (ledger_end(ledger, &error)) flag_set(&ledger->health.has_failed_write, false);
}
