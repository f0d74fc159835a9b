// A source's standing, and which of its results it gets run again. docs/trust.md gives the reasons.
// Call these functions inside the result's transaction.
#pragma once

#include "searches/matches.h"
#include "server/ledger/standings.h"
#include "server/rules/state.h"

// What the checks of an accepted result showed.
typedef struct {
    Span span;
    bool is_weak; // It was put to fewer tests than a whole unit is.
    ChanceMatches matches;
} Evidence;

// Notes an accepted result, which has its work set. It may queue a second run, or order a recall.
void standing_note_success(Coordinator *coordinator, const Job *job, const LeaseRecord *lease,
                           const Evidence *evidence);

// Notes a wrong result, and returns how many now count against its source.
int64_t standing_note_wrong(Coordinator *coordinator, const Job *job, const LeaseRecord *lease);

// A source with a wrong result against it has all its work run again, and confirms no one else's.
bool standing_is_suspect(Ledger *ledger, Source source);

// Says whether a volunteer has lately leased and left several times this much work.
bool standing_has_dropped_much(Ledger *ledger, int64_t account, const Job *job, double work);
