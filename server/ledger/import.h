// Filling a scratch ledger from an export, so that the status routes can report on the export. Such
// a ledger has jobs and findings but no results, and is fit only for reading.
#pragma once

#include "server/ledger/ledger.h"

// The caller sets the first two members, zeroes the rest, and begins a transaction.
typedef struct {
    Ledger *ledger;
    SearchTable searches;
    bool has_begun, has_ended;
    bool lacks_history; // A job came without its dates and counts, as in an export of divvy 0.2.0.
    BlobDraft input;    // This is the input of the next job.
    Job *job;           // The records that are coming belong to this job.
    int64_t id;
} Import;

// Takes the records of an export, in order. `import` is an Import.
bool import_take(void *import, const json_t *record, Error *error);
void import_clear(Import *import);
