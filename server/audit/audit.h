// The audit, which rechecks the records of a ledger or an export with nothing but the searches' own
// checks. audit.c reads the stream of records, job.c follows each job's units along its line, and
// ringers.c and review.c check the results of the two kinds of search. proof.c says how much
// work the units' chance matches prove.
#pragma once

#include "searches/search.h"

typedef struct Audit Audit;

typedef struct {
    size_t jobs, units, hits, factors, faults;
} AuditCounts;

// `report` is called with each fault, in words.
Audit *audit_begin(SearchTable searches, void (*report)(const char *fault), Error *error);

// A done unit, after its hits have been checked.
typedef struct {
    int64_t job_id;
    const Text *title; // This is the title of the job with that id.
    const Job *job;    // This is what was scanned, which may be only a part of the job.
    Span span;
    const Tags *tags;
    const Tally *tally;
    bool is_sound;  // No fault was found in its hits.
    bool is_reused; // It was leased for another job, and this one relies on it.
    Text volunteer;
    // This many of its hits are ringers with a tag of their own. If the record does not say, it is
    // the most that there can be.
    size_t ringers;
} AuditedUnit;

typedef struct {
    bool (*take)(void *context, const AuditedUnit *unit, Error *error);
    void *context;
} UnitSink;

// Has each done unit sent to the sink, in order. Call it before the first record.
void audit_send_units(Audit *audit, UnitSink sink);

// Takes the records of an export, in order. `audit` is an Audit. Returns false if a record cannot
// be read, or if the checking itself failed.
bool audit_take(void *audit, const json_t *record, Error *error);

// Frees the audit. If `is_whole`, records that are missing at the end are a fault.
AuditCounts audit_end(Audit *audit, bool is_whole);
