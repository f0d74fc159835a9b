// What volunteers are thanked with: their work, in GHz-days where those apply, and their finds, for
// all time and for the last week. Call these inside a transaction.
#pragma once

#include "server/ledger/views.h"

// Gives the credit for a lease's result if `sign` is 1, and takes it back if that is -1.
void ledger_credit_change(Ledger *ledger, int64_t lease, int sign);

// Returns the search that ranks the volunteers unless a reader chooses another: that of the first
// job that earns GHz-days, or else of the first job. So it does not change with who is working.
Text ledger_credit_search(Ledger *ledger);

// Returns what a lease's result found, and its device's credit so far, for the worker to show.
json_t *ledger_report_result(Ledger *ledger, int64_t lease);

json_t *ledger_report_volunteers(Ledger *ledger, Page page);

// These are the dashboard's ranking in one search, and one volunteer's credit in every search.
json_t *ledger_view_volunteers(Ledger *ledger, const RowFilter *filter);
json_t *ledger_view_volunteer(Ledger *ledger, int64_t account);
