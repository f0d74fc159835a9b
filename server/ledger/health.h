// Whether the ledger can keep what it is given: its files are still where they were opened, and its
// disk takes writes.
#pragma once

#include "server/ledger/ledger.h"

typedef enum {
    LEDGER_SOUND,
    LEDGER_MISSING,    // The file or its write-ahead log was deleted, moved or replaced.
    LEDGER_UNWRITABLE, // The disk is full, or refuses writes.
} LedgerHealth;

// Returns what was last seen. Any thread may ask at any time.
LedgerHealth ledger_health(const Ledger *ledger);

// Looks at the disk's free space and, if a write has failed, tries another. So a ledger that gets
// no calls still notices a full disk, and its end. Call it outside a transaction.
void ledger_check_disk(Ledger *ledger, Moment now);
