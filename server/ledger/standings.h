// The standing of each source of results, and the recalls of its work. schema.sql describes both.
#pragma once

#include "server/ledger/ledger.h"

// A volunteer is one source, since it can make up any number of devices. The operator is trusted
// not to, so each of its devices is a source of its own.
typedef struct {
    int64_t account, worker; // The worker is 0 for a volunteer.
} Source;

static inline Source source_of(int64_t account, int64_t worker) {
    return (Source){account, account == ACCOUNT_OPERATOR ? worker : 0};
}

typedef struct {
    Source source;
    const char *search;
    double full_unit, sampled, dropped, shortfall, clean;
    int64_t wrong, next_sound, sound_until;
} Standing;

// A source that has no standing yet gets a new one, in which none of its work is sound.
Standing ledger_standing_get(Ledger *ledger, Source source, const char *search);
void ledger_standing_store(Ledger *ledger, const Standing *standing);

// Returns how many wrong results count against a source, in all searches together.
int64_t ledger_source_wrong(Ledger *ledger, Source source);

// Takes back the finding that a source's work was sound, if it covers this lease.
void ledger_source_doubt(Ledger *ledger, Source source, int64_t lease);

typedef struct {
    int64_t id, account, worker;
    Text search;
    bool reopens;
    int64_t reached, last;
} Recall;

// Orders a recall, in each search, of a source's work since it was last shown to be sound. If
// `worker` is not 0, the recall is of that device's work alone.
void ledger_recall_add(Ledger *ledger, Source source, int64_t worker, bool reopens);
bool ledger_recall_first(Ledger *ledger, Recall *recall);

// Stores how far a recall has come, and removes one that is at its end.
void ledger_recall_update(Ledger *ledger, const Recall *recall);
