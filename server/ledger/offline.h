// The ledger's record of offline leases, and of what each volunteer may hold that way.
#pragma once

#include "server/ledger/ledger.h"

typedef struct {
    double days;  // This is the longest deadline, or 0 for no offline leases.
    double share; // The account may hold this share of any one job's work at once.
} Allowance;

Allowance ledger_allowance_get(Ledger *ledger, int64_t account);
void ledger_allowance_set(Ledger *ledger, int64_t account, Allowance allowance);

// Marks a lease that was just added as an offline one.
void ledger_offline_add(Ledger *ledger, int64_t lease, double work, double seconds);
bool ledger_offline_holds(Ledger *ledger, int64_t lease);
// It adds up the work that is held.
double ledger_offline_work(Ledger *ledger, int64_t account, int64_t job);
void ledger_offline_set_up(Ledger *ledger, int64_t lease, int64_t setup);

// Brings an account's deadlines to within `seconds` from now.
void ledger_offline_shorten(Ledger *ledger, int64_t account, double seconds);

// Deadlines follow the steady clock, which starts anew with the process. So the file keeps the time
// that each has left: `save` writes that, and `resume`, after ledger_leases_resume, reads it.
void ledger_offline_save(Ledger *ledger);
void ledger_offline_resume(Ledger *ledger);
